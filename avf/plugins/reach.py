"""The digest of a user's function: of the code that it can reach, and of no other.

So one file can hold several ideas, and an edit to one reruns that one. Comments and layout do not
count. In doubt, a statement does.
"""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec, resolve_name
from inspect import isclass
from itertools import accumulate
from pathlib import Path

from avf.corpus.file_cache import FileCache
from avf.errors import AvfError
from avf.pipeline.code import Code, installed_versions
from avf.plugins.loading import OwnCode, import_from, load

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
DYNAMIC = {"globals", "vars", "eval", "exec", "modules"}  # with these, any name may be reached
WHOLE = "*"
NO_NAME = ""  # reaches only what importing a module does besides defining names
INSTALLED = [Path(sysconfig.get_path(name)) for name in ("purelib", "platlib")]
_distributions = cache(packages_distributions)


def _names_in(node: ast.AST) -> set[str]:
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    attributes = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
    return names | (attributes & {"modules"})


def _statements(tree: ast.Module) -> Iterator[ast.stmt]:
    """Those that an import runs, with each imported name on a line of its own."""
    for statement in tree.body:
        match statement:
            case ast.Import(names):
                yield from (ast.Import([alias]) for alias in names)
            case ast.ImportFrom(module, names, level):
                yield from (ast.ImportFrom(module, [alias], level) for alias in names)
            case ast.Expr(ast.Constant()):
                pass
            case ast.If(test) if ast.unparse(test) == "__name__ == '__main__'":
                yield from statement.orelse
            case _:
                yield statement


def _bound_by(statement: ast.stmt) -> set[str] | None:
    """The names that a statement defines, or None if it may do anything else."""
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}
        case ast.Import([alias]) | ast.ImportFrom(_, [alias]) if alias.name != WHOLE:
            return {alias.asname or alias.name.partition(".")[0]}
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
            return {name}
    return None


def _used_on_import(statement: ast.stmt) -> set[str]:
    """A decorator or a call can change what it is given."""
    if isinstance(statement, DEFINITIONS):
        return {name for node in statement.decorator_list for name in _names_in(node)}
    calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return {name for call in calls for name in _names_in(call)}


def reached_statements(tree: ast.Module, name: str, package: str) -> list[ast.stmt]:
    """The module's statements that can bear on `name`."""
    statements = list(_statements(tree))
    bound = [_bound_by(statement) for statement in statements]
    defined: dict[str, ast.stmt] = {}
    imported: set[str] = set()  # from the user's other modules
    for statement, names in zip(statements, bound, strict=True):
        if not isinstance(statement, IMPORTS):
            defined |= dict.fromkeys(names or (), statement)
        elif any(_is_own(module) for module, _ in _imports_in(statement, package)):
            if names is None:  # with `import *`, any name may be from there
                return statements
            imported |= names

    def may_change(statement: ast.stmt) -> set[str]:
        """What the statement handles on import, also through calls. `name` stands for anything."""
        found: set[str] = set()
        waiting = _used_on_import(statement)
        while waiting:
            found.add(each := waiting.pop())
            if isinstance(defined.get(each), DEFINITIONS):
                waiting |= _names_in(defined[each]) - found
        return {name} if found & imported else found & defined.keys()

    changed = [may_change(statement) for statement in statements]
    wanted, reached = {name}, []
    while not wanted & {WHOLE, *DYNAMIC}:
        reached = [
            statement
            for statement, names, variables in zip(statements, bound, changed, strict=True)
            if names is None or wanted & (names | variables)
        ]
        if not (more := {each for statement in reached for each in _names_in(statement)} - wanted):
            return reached
        wanted |= more
    return statements


def _imports_in(statement: ast.stmt, package: str) -> Iterator[tuple[str, str]]:
    """Each module with a name that is taken from it. Imports within functions count too."""
    for node in ast.walk(statement):
        if isinstance(node, ast.Import):
            for alias in node.names:  # `import a.b` gives all of `a` too
                packages = accumulate(alias.name.split("."), "{}.{}".format)
                yield from ((module, WHOLE) for module in packages)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                yield module, alias.name
                yield f"{module}.{alias.name}", WHOLE  # which may be a module itself
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
            texts = [each.value for each in node.args[:1] if isinstance(each, ast.Constant)]
            yield from ((str(text), WHOLE) for text in texts)


def _specs(module: str) -> Iterator[ModuleSpec]:
    """Of a module's packages and then of itself, without importing any."""
    top, *rest = module.split(".")
    spec = find_spec(top) if top.isidentifier() and top != "__main__" else None
    for part in rest:
        if not spec:
            return
        yield spec
        within = list(spec.submodule_search_locations or [])
        spec = PathFinder.find_spec(f"{spec.name}.{part}", within)
    if spec:
        yield spec


def _is_editable(spec: ModuleSpec) -> bool:
    path = Path(spec.origin or "")
    return path.suffix == ".py" and not any(map(path.is_relative_to, INSTALLED))


def _is_own(module: str) -> bool:
    is_known = module.partition(".")[0] in {"avf", *sys.stdlib_module_names}
    return not is_known and any(map(_is_editable, _specs(module)))


class _Reach:
    """Collects the code that names lead to. `own_package` is the user's even if it is installed."""

    def __init__(self, own_package: str) -> None:
        self.texts: set[str] = set()
        self.files: set[str] = set()
        self._own_package, self._seen = own_package, set[tuple[str, str]]()

    def add_file(self, path: str, package: str, name: str) -> None:
        if (path, name) in self._seen:
            return
        self._seen.add((path, name))
        self.files.add(path)
        try:
            tree = ast.parse(Path(path).read_bytes(), path)
        except SyntaxError as error:
            raise AvfError(f"{path}:{error.lineno}: {error.msg}") from None
        if statements := reached_statements(tree, name, package):
            self.texts.add("\n".join([Path(path).name, *map(ast.unparse, statements)]))
        for statement in statements:
            for module, imported in _imports_in(statement, package):
                self.add_module(module, imported)
        for statement in (each for each in tree.body if isinstance(each, IMPORTS)):
            for module, _ in _imports_in(statement, package):
                if _is_own(module):
                    self.add_module(module, NO_NAME)

    def add_module(self, module: str, name: str) -> None:
        top = module.partition(".")[0]
        if top == "avf":
            self.texts.add(Code(installed_versions()).digest(module))
        elif top not in sys.stdlib_module_names:
            for spec in _specs(module):
                self._add_spec(spec, name if spec.name == module else NO_NAME)

    def _add_spec(self, spec: ModuleSpec, name: str) -> None:
        top, path = spec.name.partition(".")[0], spec.origin or ""
        if _is_editable(spec) or (top == self._own_package and path.endswith(".py")):
            self.add_file(path, spec.parent or "", name)
        else:
            self.texts |= {f"{each} {version(each)}" for each in _distributions().get(top, ())}


def inspect_function(location: str, config_folder: Path, files: FileCache) -> OwnCode:
    """Imports the function, so that a broken one is named before any job runs."""
    origin, _, name = location.rpartition(":")
    is_file = origin.endswith(".py")
    folder = str(Path(origin).parent if is_file else config_folder)
    import_from(folder)
    function = load(location, folder)
    reach = _Reach("" if is_file else origin.partition(".")[0])
    if is_file:
        reach.add_file(origin, "", name)
    else:
        reach.add_module(origin, name)
    digest = hashlib.sha256(repr(sorted(reach.texts)).encode()).hexdigest()[:20]
    sources = [files.source(path) for path in sorted(reach.files)]
    return OwnCode(digest, isclass(function), location, folder, sources)
