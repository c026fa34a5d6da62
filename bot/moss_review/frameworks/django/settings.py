"""`settings.NAME`, and the modules that set it."""

import re
from collections.abc import Iterator
from posixpath import basename

from moss_review.frameworks.django._default_settings import DEFAULTS
from moss_review.frameworks.django._settings_modules import SettingsModules
from moss_review.frameworks.framework import Framework
from moss_review.frameworks.support.keys import Declaration, Space, link_at
from moss_review.frameworks.support.literals import strings_under
from moss_review.frameworks.support.names import Names, calls_named, qualified_name, with_aliases
from moss_review.frameworks.support.settings import constants_of, is_in_data, sets_constants
from moss_review.languages.python.modules import ImportRoots
from moss_review.model.facts import Call, ExprId, Member, Role, Text
from moss_review.model.links import Certainty, Key, Link
from moss_review.model.symbols import SourceFile, Symbol

SETTINGS = Space("setting", "setting", errors=frozenset({"AttributeError"}), holds_values=True)
OVERRIDING = Names(r"django.test.(utils.)?override_settings", r"django.test.\S+.settings")


class DjangoSettings(Framework):
    spaces = (SETTINGS,)

    def declares(self, file: SourceFile) -> Iterator[Declaration]:
        if sets_constants(file):
            for scope in self.code.derived(SettingsModules).scopes:
                if scope.file is file:
                    yield from constants_of(scope, SETTINGS)

    def links(self, file: SourceFile) -> Iterator[Link]:
        if "settings" not in file.facts.mentions and "override_settings" not in file.facts.mentions:
            return
        uses, overrides = list(self._uses(file)), list(self._overrides(file))
        # A file that sets a setting, or asks whether it is there, does not count on it.
        optional = {use.name for _, use in uses if use.role in (Role.PROBED, Role.WRITTEN)}
        optional.update(name for _, name in overrides)
        for index, name in [*((index, use.name) for index, use in uses), *overrides]:
            certainty = Certainty.POSSIBLE if name in optional else Certainty.CERTAIN
            yield link_at(file, index, Key(SETTINGS.name, name), certainty=certainty)

    def words(self, target: Symbol | Key) -> list[str]:
        return [target.name] if isinstance(target, Key) and target.space == SETTINGS.name else []

    def is_closed(self, space: str) -> bool:
        """A reusable app has no site of its own, and reads what its users set."""
        if space != SETTINGS.name:
            return False
        sites = [path for path in self.code.source_paths if basename(path) == "manage.py"]
        modules = self.code.derived(SettingsModules)
        is_own = any(not re.search("test|example|demo|sandbox", scope.path) for scope in modules.scopes)
        return bool(sites) and is_own and not modules.is_computed

    def may_exist(self, key: Key) -> bool:
        if key.space != SETTINGS.name:
            return False
        code, name, modules = self.code, key.name, self.code.derived(SettingsModules)
        if name in DEFAULTS or not modules.scopes or modules.takes_from_a_library or self._is_an_apps_own(name):
            return True
        if is_in_data(code, name, anywhere=modules.is_computed):
            return True
        files = code.load(path for path in code.containing(name) if path.endswith(".py"))
        return any(self._sets(file, name, is_computed=modules.is_computed) for file in files)

    def _uses(self, file: SourceFile) -> Iterator[tuple[ExprId, Member]]:
        spellings = with_aliases(file, ["settings"])
        for name in filter(str.isupper, file.facts.mentions):
            for index, use in file.references_to(name):
                if not isinstance(use, Member) or file.name_of(use.owner) not in spellings:
                    continue
                if qualified_name(self.code, file, use.owner) == "django.conf.settings":
                    yield index, use

    def _overrides(self, file: SourceFile) -> Iterator[tuple[ExprId, str]]:
        for index, call in calls_named(file, "override_settings", "settings"):
            if call.keywords and qualified_name(self.code, file, call.target) in OVERRIDING:
                yield from ((index, name) for name in call.keywords)

    def _sets(self, file: SourceFile, name: str, *, is_computed: bool) -> bool:
        """Whether code outside the settings that we found may set it."""
        if any(name in call.keywords for _, call in calls_named(file, "configure")):
            return True
        if self.code.is_test(file.path):
            return False
        if name in file.module.definition.bindings and "settings" in file.path and not any(self._uses(file)):
            return True
        if any(use.name == name and use.role is Role.WRITTEN for _, use in self._uses(file)):
            return True
        # A table of defaults may be copied in by a loop.
        targets = [call.argument(0, "") for _, call in calls_named(file, "setattr")]
        copies = is_computed or any(qualified_name(self.code, file, each) == "django.conf.settings" for each in targets)
        texts = [text for index in file.facts.mentions.get(name, ()) if isinstance(text := file[index], Text)]
        return copies and any(not _is_read(file, text) for text in texts)

    def _is_an_apps_own(self, name: str) -> bool:
        """Through django-appconf, an app puts its defaults into the settings, under a prefix like its name."""
        for file in self.code.load(self.code.containing("AppConf")):
            if "AppConf" in file.facts.mentions and any(
                name.endswith(f"_{each.name}") for each in file.symbols if each.is_member
            ):
                return True
        prefix, ours = name.partition("_")[0].lower(), self.code.derived(ImportRoots).holders
        return any(
            not text.value.startswith("django.")
            and text.value.partition(".")[0] not in ours
            and text.value.rpartition(".")[2].removeprefix("django_").startswith(prefix)
            for scope in self.code.derived(SettingsModules).scopes
            for binding in scope.definition.bindings.get("INSTALLED_APPS", ())
            for _, _, text in strings_under(scope.file, binding.value, "")
        )


def _is_read(file: SourceFile, text: Text) -> bool:
    call = file[text.context] if text.role is Role.ARGUMENT else None
    return isinstance(call, Call) and file.name_of(call.target) in ("getattr", "hasattr")


FRAMEWORK = DjangoSettings
