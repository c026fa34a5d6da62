"""What the platform gives every script: global names and generic containers."""

import re
from posixpath import dirname

from moss_review.languages.javascript.modules import NpmPackages
from moss_review.languages.language import Files, Resolving
from moss_review.model.facts import ExprId, Shape
from moss_review.model.symbols import SourceFile
from moss_review.model.values import ANYTHING, NOT_KNOWN, NOT_THERE, Container, External, Lookup, Values

GLOBALS = frozenset(
    """AbortController AbortSignal Array ArrayBuffer ArrayBufferLike ArrayBufferView ArrayLike AsyncGenerator
    AsyncIterable AsyncIterableIterator AsyncIterator Atomics Awaited BigInt Blob BodyInit Boolean BroadcastChannel
    Buffer BufferSource Bun Capitalize ConstructorParameters Crypto CryptoKey DataView Date Deno Disposable Document
    Element Error Event EventSource EventTarget Exclude Extract File FileReader FormData Function Generator Headers
    HeadersInit Image Infinity InstanceType Intl Iterable IterableIterator Iterator IteratorResult JSON JSX JsonWebKey
    Lowercase Map Math MessageChannel MessagePort NaN NoInfer Node NodeJS NonNullable Number Object Omit Parameters
    Partial Pick Promise PromiseLike PropertyKey Proxy React Readonly ReadonlyArray ReadonlyMap ReadonlySet Record
    Reflect RegExp Request RequestInfo RequestInit Required Response ResponseInit ReturnType Set String Symbol
    TemplateStringsArray Text TextDecoder TextEncoder ThisType URL URLSearchParams Uppercase WeakMap WeakRef WeakSet
    WebAssembly WebSocket Window Worker XMLHttpRequest __dirname __filename addEventListener after afterAll afterEach
    alert arguments assert atob before beforeAll beforeEach btoa caches cancelAnimationFrame clearImmediate
    clearInterval clearTimeout confirm console crypto cy decodeURI decodeURIComponent describe document encodeURI
    encodeURIComponent eval expect expectTypeOf exports fetch global globalThis history isFinite isNaN it jest
    localStorage location module navigator parseFloat parseInt performance process queueMicrotask
    requestAnimationFrame require self sessionStorage setImmediate setInterval setTimeout structuredClone suite test vi
    window""".split()
)
GLOBAL_FAMILY = re.compile(
    r"(HTML|SVG|DOM|CSS|IDB|RTC|WebGL|(Readable|Writable|Transform)Stream)\w*|(Big)?(Uint|Int|Float)\d+\w*Array"
    r"|(Type|Range|Syntax|Reference|URI|Eval|Aggregate)Error|(Mutation|Resize|Intersection|Performance)Observer"
    r"|(Dec|C)ompressionStream|DocumentFragment|(Child|Parent)Node|NodeList(Of)?|RegExp\w+Array|Crypto\w+|bigint"
    r"|(Animation|Composition|Transition|Mouse|Keyboard|Pointer|Touch|Focus|Input|Drag|Wheel|Custom|Message|Close|Error|Clipboard|Submit)Event"
)
VUE_MACRO = re.compile(r"define[A-Z]\w+|withDefaults|\$(\$|ref|computed|shallowRef|toRef)?")
RUNES = frozenset("$state $derived $effect $props $bindable $inspect $host".split())
SHAPES = {
    **dict.fromkeys(("Promise", "PromiseLike"), Shape.AWAITABLE),
    **dict.fromkeys(("Array", "ReadonlyArray", "Set", "ReadonlySet", "Iterable", "IterableIterator"), Shape.SEQUENCE),
}
DECLARATION = re.compile(r"\b(?:var|let|const|function|class|type|interface|namespace|enum)\s+(?=([\w$]+))")
SAME_MEMBERS = ("Readonly", "Partial", "Required", "NonNullable")


def is_platform_name(file: SourceFile, name: str) -> bool:
    is_macro = file.language == "vue" and VUE_MACRO.fullmatch(name)
    is_rune = name in RUNES and ".svelte." in file.path
    return name in GLOBALS or is_rune or bool(is_macro or GLOBAL_FAMILY.fullmatch(name))


def unbound_name(resolver: Resolving, file: SourceFile, name: str) -> Lookup:
    if is_platform_name(file, name):
        return Lookup((External(name),))
    dependencies = resolver.files.derived(NpmPackages).dependencies_in(dirname(file.path))
    if supplied := resolver.supplier.global_name(file, name, dependencies):
        return supplied
    is_script = file.facts.exports is None and not file.facts.imports
    return NOT_KNOWN if is_script or file.facts.damaged or name in resolver.files.derived(_ambient_names) else NOT_THERE


def _ambient_names(files: Files) -> set[str]:
    """Those that TypeScript files declare for every other file."""
    texts = (files.text(path) for path in files.containing("declare") if path.endswith(".ts"))
    return {name for text in texts if _is_ambient(text) for name in DECLARATION.findall(text)}


def _is_ambient(text: str) -> bool:
    return "declare global" in text or ("declare " in text and not re.search(r"(?m)^(import|export)\b", text))


def generic(resolver: Resolving, owner: External, file: SourceFile, keys: list[ExprId]) -> Values:
    parts = tuple(resolver.instances(file, key) for key in keys)
    if owner.name in SHAPES and parts:
        return (Container(Shape.TYPE, ((Container(SHAPES[owner.name], parts[:1]),),)),)
    return (Container(Shape.TYPE, parts[:1]),) if owner.name in SAME_MEMBERS and parts else ANYTHING
