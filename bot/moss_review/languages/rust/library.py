"""What Rust's standard types hold and hand on."""

from moss_review.languages.language import Resolving
from moss_review.model.facts import Call, ExprId, Shape
from moss_review.model.symbols import SourceFile
from moss_review.model.values import ANYTHING, NOT_KNOWN, Container, External, Lookup, Values

PRELUDE = frozenset(
    """Option Some None Result Ok Err Box Vec String ToString ToOwned Clone Copy Send Sync Sized Unpin Drop Fn FnMut
    FnOnce AsyncFn AsyncFnMut AsyncFnOnce AsRef AsMut From Into TryFrom TryInto Default Iterator IntoIterator Extend
    FromIterator DoubleEndedIterator ExactSizeIterator Eq PartialEq Ord PartialOrd Future IntoFuture drop size_of
    size_of_val align_of align_of_val bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128
    usize""".split()
)
COMMON_METHODS = frozenset(
    """clone clone_from cloned to_owned to_string into from try_into try_from default eq ne cmp partial_cmp lt le gt ge
    min max clamp hash fmt as_ref as_mut borrow borrow_mut type_id source description cause serialize deserialize
    into_iter""".split()
)
"""A type gets these from a derive or from an `impl` for all types."""
SMALL_TRAITS = frozenset(
    """Display Debug Default Clone Copy From TryFrom FromStr Drop Error PartialEq Eq PartialOrd Ord Hash AsRef AsMut
    Borrow Send Sync Serialize Deserialize IntoIterator FromIterator Index IndexMut""".split()
)
"""These give a type no method besides those in their `impl` and the common ones."""

POINTERS = frozenset({"Box", "Arc", "Rc", "MutexGuard", "RwLockReadGuard", "RwLockWriteGuard", "LazyLock", "Lazy"})
SHAPES = {
    **dict.fromkeys(("Option", "Result"), Shape.CONTEXT),
    **dict.fromkeys(("Vec", "VecDeque", "HashSet", "BTreeSet"), Shape.SEQUENCE),
}
OPENING = frozenset({"unwrap", "expect", "unwrap_or", "unwrap_or_else", "unwrap_or_default"})
KEEPING = frozenset(
    """as_ref as_mut clone cloned copied ok ok_or ok_or_else map_err context with_context iter iter_mut into_iter
    rev filter""".split()
)
PICKING = frozenset({"first", "last", "pop", "next", "find"})


def _last(external: External) -> str:
    return external.name.rpartition(".")[2]


def external_generic(resolver: Resolving, owner: External, file: SourceFile, keys: list[ExprId]) -> Values:
    """A pointer stands for what it points at, since it lends that its methods."""
    held = resolver.instances(file, keys[0]) if keys else ANYTHING
    if shape := SHAPES.get(_last(owner)):
        return (Container(Shape.TYPE, ((Container(shape, (held,)),),)),)
    return (Container(Shape.TYPE, (held,)),) if _last(owner) in POINTERS else (owner,)


def external_result(resolver: Resolving, callee: External, file: SourceFile, call: Call) -> Values:
    *_, owner, name = ["", *callee.name.split(".")]
    if call.arguments and name in ("Some", "Ok"):
        return (Container(Shape.CONTEXT, (resolver.values(file, call.arguments[0]),)),)
    if call.arguments and owner in ("Box", "Arc", "Rc") and name in ("new", "clone"):
        return resolver.values(file, call.arguments[0])
    return ANYTHING


def container_member(container: Container, name: str) -> Lookup:
    result: Values
    if container.shape is Shape.CONTEXT and name in OPENING:
        result = container.parts[0]
    elif container.shape is Shape.SEQUENCE and name in PICKING:
        result = (Container(Shape.CONTEXT, container.parts),)
    elif container.shape in (Shape.CONTEXT, Shape.SEQUENCE) and name in KEEPING:
        result = (container,)
    else:
        return NOT_KNOWN
    return Lookup((Container(Shape.CALLABLE, (result,)),))
