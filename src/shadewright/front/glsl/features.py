"""What the shader's version, stage and extensions allow.

A requirement lists alternatives: `130` (GLSL from 1.30), `110-410` (a range), `es300`, `compatibility`, `vulkan`,
`opengl`, a stage, or an extension without its `GL_`; `a+b` needs both. A closing `@vert,frag` limits it to those
stages. An empty requirement always holds.
"""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.glsl.extensions import is_supported
from shadewright.front.glsl.tables.extensions import IMPLIES
from shadewright.front.options import Options
from shadewright.front.preprocessed import Directive, Preprocessed
from shadewright.source.diagnostics import MAX_SHOWN, Diagnostics
from shadewright.source.token import Token

STAGE_NAMES: Final = {
    "vert": "vertex",
    "tesc": "tessellation control",
    "tese": "tessellation evaluation",
    "geom": "geometry",
    "task": "task",
    "mesh": "mesh",
    "frag": "fragment",
    "comp": "compute",
    "rgen": "ray generation",
    "rint": "ray intersection",
    "rahit": "ray any-hit",
    "rchit": "closest-hit",
    "rmiss": "miss",
    "rcall": "callable",
}
_MOST_REMEMBERED: Final = 256
_LONGEST_CONFIGURATION: Final = 4000
_ANSWERS: Final[dict[str, dict[str, bool]]] = {}  # by configuration: most shaders share a few


@final
class Features:
    def __init__(self, source: Preprocessed, options: Options, diagnostics: Diagnostics) -> None:
        self.version = source.version
        self.es = source.profile == "es"
        self.compatibility = source.profile == "compatibility"
        self.stage = options.stage
        self.opengl = options.opengl
        self.diagnostics = diagnostics
        self.enabled: set[str] = set()
        self.requested: list[str] = []
        self.trusting = False  # while reading our own definitions of built-ins
        self.configuration = f"{source.version} {source.profile} {options.stage} {options.opengl}"
        self.answers = _answers_for(self.configuration)

    def apply(self, directive: Directive) -> None:
        """Acts on an #extension line."""
        token, behaviour = directive.arguments[0], directive.arguments[1].text
        if token.text == "all":
            self.enabled = {"all"} if behaviour == "warn" else set()
        elif not is_supported(token.text, False) and not is_supported(token.text, True):
            self.unsupported(token, behaviour)
        elif behaviour == "disable":
            self.enabled.discard(token.text[3:])
        else:
            names = [token.text[3:]]
            for name in names:
                names += IMPLIES.get(name, "").split()
            self.enabled.update(names)
            if token.text not in self.requested:
                self.requested.append(token.text)
        self.configuration = f"{self.configuration} {token.text}:{behaviour}"[:_LONGEST_CONFIGURATION]
        self.answers = _answers_for(self.configuration) if len(self.configuration) < _LONGEST_CONFIGURATION else {}

    def unsupported(self, token: Token, behaviour: str) -> None:
        from shadewright.front.glsl.tables.extensions import DESKTOP_ONLY, ES_ONLY, EVERYWHERE
        from shadewright.source.suggest import nearest

        message = f"the extension {token.text} is not supported"
        shown = self.diagnostics.errors if behaviour == "require" else self.diagnostics.warnings
        if behaviour != "disable" and shown < MAX_SHOWN:
            meant = nearest(token.text.removeprefix("GL_"), DESKTOP_ONLY | ES_ONLY | EVERYWHERE)
            message += f"; did you mean GL_{meant}?" if meant else ""
        if behaviour == "require":
            self.diagnostics.error(token, message)
        elif behaviour != "disable":
            self.diagnostics.warning(token, message)

    def allows(self, requirement: str) -> bool:
        answer = self.answers.get(requirement)
        if answer is None:
            answer = self.answers[requirement] = self.in_stage(requirement) and self.in_language(requirement)
        return answer or (self.trusting and self.in_stage(requirement))

    def in_stage(self, requirement: str) -> bool:
        stages = requirement.partition("@")[2]
        return not stages or self.stage in stages.split(",")

    def in_language(self, requirement: str) -> bool:
        alternatives = requirement.partition("@")[0].split()
        return not alternatives or any(all(self.holds(term) for term in a.split("+")) for a in alternatives)

    def holds(self, term: str) -> bool:
        if _is_version(term):
            first, _, last = term.removeprefix("es").partition("-")
            return self.es == (term[0] == "e") and int(first) <= self.version <= int(last or "999")
        if term in ("vulkan", "opengl"):
            return self.opengl == (term == "opengl")
        if term in STAGE_NAMES:
            return term == self.stage
        return self.compatibility if term == "compatibility" else term in self.enabled or "all" in self.enabled

    def require(self, token: Token | None, what: str, requirement: str) -> bool:
        if self.allows(requirement):
            return True
        self.diagnostics.error(token, self.explain(what, requirement))
        return False

    def explain(self, what: str, requirement: str) -> str:
        """Says what is missing, and what to write to get it."""
        if not self.in_stage(requirement):
            return f"{what} is not available in a {STAGE_NAMES[self.stage]} shader"
        remedies: list[str] = []
        for alternative in requirement.partition("@")[0].split():
            missing = [self.remedy(term) for term in alternative.split("+") if not self.holds(term)]
            if "" not in missing:
                remedies.append(" with ".join(missing))
        if remedies:
            return f"{what} needs {' or '.join(remedies)}"
        return (
            f"{what} is not available in {'ESSL' if self.es else 'GLSL'} {self.version // 100}.{self.version % 100:02}"
        )

    def remedy(self, term: str) -> str:
        if _is_version(term):
            first = int(term.removeprefix("es").partition("-")[0])
            if self.es != (term[0] == "e") or first < self.version:
                return ""
            return f"'#version {first}{' es' if self.es else ''}'"
        if term in ("vulkan", "opengl"):
            return f"a {'Vulkan' if term == 'vulkan' else 'OpenGL'} target"
        if term == "compatibility":
            return "" if self.es else "the compatibility profile"
        return f"'#extension GL_{term} : require'" if is_supported(f"GL_{term}", self.es) else ""


def _is_version(term: str) -> bool:
    return term[0].isdigit() or (term.startswith("es") and term[2].isdigit())


def _answers_for(configuration: str) -> dict[str, bool]:
    if len(_ANSWERS) > _MOST_REMEMBERED:
        _ANSWERS.clear()
    return _ANSWERS.setdefault(configuration, {})
