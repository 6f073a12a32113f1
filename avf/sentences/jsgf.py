"""Grammars in the JSpeech Grammar Format, as word graphs."""

import math
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from avf.errors import AvfError, suggestion
from avf.files import read_text
from avf.sentences.graphs import END, NO_WORD, START, Arc, WordGraph
from avf.sentences.spelling import words_in

MOST_ARCS = 200_000
HALF = math.log(0.5)
SYNTAX = r"""
start: _HEADER? ("grammar" WORD ";")? (import_ | rule)*
import_: "import" NAME ";"
rule: [PUBLIC] NAME "=" choice ";"
choice: option ("|" option)*
option: [WEIGHT] item+
?item: (WORD | QUOTED) -> words
    | NAME -> reference
    | "(" choice ")"
    | "[" choice "]" -> optional
    | item "*" -> any_number
    | item "+" -> repeated
PUBLIC: "public"
_HEADER.2: /#JSGF[^;\n]*;?/i
NAME: /<[^<>\n]+>/
WEIGHT: /\/\s*(\d{1,20}(\.\d*)?|\.\d+)([eE][-+]?\d\d?)?f?\s*\//
QUOTED: /"(\\.|[^"\\\n])*"/
WORD: /[^\s;=|*+<>()\[\]{}\/"]+/
%ignore /\s+|\/\/[^\n]*|\/\*[\s\S]*?\*\/|\{(\\.|[^}\\])*\}/
"""


@cache
def _parser() -> Lark:
    return Lark(SYNTAX, parser="lalr")


def _rule_name(token: Token) -> str:
    """Without its brackets, and without the name of the grammar."""
    return token[1:-1].strip().rpartition(".")[2]


class _Builder:
    """Each method adds the arcs by which its part of a rule leads from `source` to `target`."""

    def __init__(self, path: Path, rules: dict[str, Tree]) -> None:
        self.arcs: list[Arc] = []
        self._path, self._rules, self._nodes = path, rules, END
        self._open: dict[str, tuple[int, int]] = {}  # the rules under way, with their two ends

    def _node(self) -> int:
        self._nodes += 1
        return self._nodes

    def _stretches(self, count: int, source: int, target: int) -> list[tuple[int, int]]:
        between = [self._node() for _ in range(count - 1)]
        return list(zip([source, *between], [*between, target], strict=True))

    def add(self, part: Tree, source: int, target: int, log_chance: float = 0) -> None:
        if len(self.arcs) > MOST_ARCS:
            raise AvfError(f"{self._path}: written out, it has over {MOST_ARCS:,} words")
        getattr(self, str(part.data))(part.children, source, target, log_chance)

    def words(self, children: list[Token], source: int, target: int, log_chance: float) -> None:
        words = words_in(children[0]) or [NO_WORD]
        for word, ends in zip(words, self._stretches(len(words), source, target), strict=True):
            self.arcs.append(Arc(*ends, word, log_chance))
            log_chance = 0

    def choice(self, options: list[Tree], source: int, target: int, log_chance: float) -> None:
        weights = [float(str(option.children[0] or 1).strip("/ f")) for option in options]
        for option, weight in zip(options, weights, strict=True):
            if weight:
                self.add(option, source, target, log_chance + math.log(weight / sum(weights)))

    def option(self, children: list[Tree], source: int, target: int, log_chance: float) -> None:
        items = children[1:]
        for item, ends in zip(items, self._stretches(len(items), source, target), strict=True):
            self.add(item, *ends, log_chance)
            log_chance = 0

    def optional(self, children: list[Tree], source: int, target: int, log_chance: float) -> None:
        self.arcs.append(Arc(source, target, NO_WORD, log_chance + HALF))
        self.add(children[0], source, target, log_chance + HALF)

    def repeated(self, children: list[Tree], source: int, target: int, log_chance: float) -> None:
        before, after = self._node(), self._node()
        self.arcs.append(Arc(source, before, NO_WORD, log_chance))
        self.add(children[0], before, after)
        self.arcs += [Arc(after, before, NO_WORD, HALF), Arc(after, target, NO_WORD, HALF)]

    def any_number(self, children: list[Tree], source: int, target: int, log_chance: float) -> None:
        self.optional([Tree("repeated", children)], source, target, log_chance)

    def reference(self, children: list[Token], source: int, target: int, log_chance: float) -> None:
        name, where = _rule_name(children[0]), f"{self._path}:{children[0].line}"
        if name == "NULL":
            self.arcs.append(Arc(source, target, NO_WORD, log_chance))
        elif name in self._open:
            if self._open[name][1] != target:
                cause = "may refer to itself only as its last part; repeat with + or *"
                raise AvfError(f"{where}: <{name}> {cause}")
            self.arcs.append(Arc(source, self._open[name][0], NO_WORD, log_chance))
        elif name in self._rules:
            self._open[name] = self._node(), target
            self.arcs.append(Arc(source, self._open[name][0], NO_WORD, log_chance))
            self.add(self._rules[name], *self._open[name])
            del self._open[name]
        elif name != "VOID":
            raise AvfError(f"{where}: there is no rule <{name}>; {suggestion(name, self._rules)}")


def _statements(path: Path) -> list[Any]:
    text = read_text(path)
    try:
        return [each for each in _parser().parse(text).children if isinstance(each, Tree)]
    except UnexpectedInput as error:
        found = getattr(error, "token", None) or getattr(error, "char", "")
        cause = f"'{found}' is out of place" if found else "the file ends within a rule"
        advice = "check the brackets, and that each rule ends with ';'"
        raise AvfError(f"{path}:{error.line}: not JSGF: {cause}; {advice}") from None


def read_grammar(path: Path) -> WordGraph:
    """The sentences of all its public rules. Alternatives without weights are equally likely."""
    rules: dict[str, Tree] = {}
    public = []
    for statement in _statements(path):
        token = next(each for each in statement.children if each and each.type == "NAME")
        if statement.data == "import_":
            raise AvfError(f"{path}:{token.line}: imports are not followed; copy the rules in")
        if _rule_name(token) in rules:
            raise AvfError(f"{path}:{token.line}: the rule {token} is there twice")
        is_public, _, rules[_rule_name(token)] = statement.children
        if is_public:
            public.append(token)
    if not public:
        raise AvfError(f"{path}: no rule is public; write 'public' before that for a sentence")
    builder = _Builder(path, rules)
    try:
        for token in public:
            builder.reference([token], START, END, -math.log(len(public)))
    except RecursionError:
        raise AvfError(f"{path}: its rules and brackets are nested too deeply") from None
    return WordGraph(builder.arcs)
