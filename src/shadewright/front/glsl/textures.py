"""The signatures of texture and image functions, worked out from the type of their first argument."""

from __future__ import annotations

from shadewright._shim import Final, final
from shadewright.front.glsl.tables import requirements as R
from shadewright.front.glsl.tables.textures import TEXTURE_FUNCTIONS
from shadewright.front.glsl.type_names import plain_type, spell
from shadewright.front.signatures import Row
from shadewright.front.types import F32, I32, IMAGE, WIDTHS, Type, image_of, numeric
from shadewright.spirv.spec import Dim

_ROWS: Final[dict[str, dict[Type, list[Row]]]] = {}
_BIASED: Final = R.DERIVATIVES


def texture_rows(name: str, type: Type) -> list[Row]:
    known = _ROWS.get(name)
    if known is None:
        known = _ROWS.setdefault(name, {})
    rows = known.get(type)
    if rows is None:
        if type.kind != IMAGE:
            return []
        rows = known[type] = _Signatures(name, type).rows()
    return rows


def _floats(count: int) -> str:
    return spell(numeric(F32, count))


def _ints(count: int) -> str:
    return spell(numeric(I32, count))


@final
class _Signatures:
    def __init__(self, name: str, type: Type) -> None:
        self.name = name
        self.type = type
        self.image = image_of(type)
        self.action, words, self.requirement, self.only = TEXTURE_FUNCTIONS[name]
        self.words = words.split()
        self.texel = spell(type.element)
        self.layered = self.image.axes + self.image.arrayed
        self.has_levels = self.image.dim not in (Dim.Rect, Dim.Buffer) and not self.image.multisampled
        self.is_subpass = self.image.dim == Dim.SubpassData
        self.found: list[Row] = []

    def add(self, result: str, parameters: list[str], recipe: str, also: str = "", last: str = "") -> None:
        """`also` is a further requirement; `last` is a parameter that comes even after a sparse texel."""
        if "Sparse" in self.words:
            result, parameters = "int", [*parameters, f"out {result} texel"]
        declared = ", ".join([f"{spell(self.type)} image", *parameters, *([last] if last else [])])
        requirement = _both(self.requirement, also)
        if self.image.role == "texture":
            requirement = _both(
                requirement,
                "" if self.action == "fetch" and self.image.dim == Dim.Buffer else "EXT_samplerless_texture_functions",
            )
        self.found.append(Row(self.name, f"{result} ({declared}); ; {requirement}; {recipe}", plain_type))

    def rows(self) -> list[Row]:
        image, action = self.image, self.action
        if (self.only and spell(self.type) != self.only) or image.dim == Dim.TileImageDataEXT:
            return []
        if action == "mask":
            self.fragment_mask()
        elif ("Storage" in self.words) != (image.role == "image") or self.is_subpass != (action == "subpass"):
            return []
        elif action in ("size", "levels", "samples"):
            self.query()
        elif image.role == "image":
            self.storage()
        elif action == "fetch":
            self.fetch()
        elif image.role == "sampler" and image.dim != Dim.Buffer and not image.multisampled:
            if action == "sample":
                self.sample()
            elif action == "gather":
                self.gather()
            elif self.has_levels:
                self.add("vec2", [f"{_floats(image.axes)} P"], "ImageQueryLod(image, P)")
        return self.found

    def query(self) -> None:
        image = self.image
        if self.action == "size":
            level = ["int lod"] if self.has_levels and image.role != "image" else []
            self.add(_ints(self.layered - (image.dim == Dim.Cube)), level, "@size")
        elif self.has_levels if self.action == "levels" else image.multisampled:
            self.add("int", [], f"ImageQuery{self.action.capitalize()}(@image)")

    def fragment_mask(self) -> None:
        if self.image.multisampled and not self.is_subpass:
            position = f"{_ints(self.layered)} P"
            if self.words:
                self.add(self.texel, [position, "uint fragment"], "FragmentFetchAMD(@image, P, fragment)")
            else:
                self.add("uint", [position], "FragmentMaskFetchAMD(@image, P)")
        elif self.image.multisampled:
            if self.words:
                self.add(self.texel, ["uint fragment"], "FragmentFetchAMD(image, @origin, fragment)")
            else:
                self.add("uint", [], "FragmentMaskFetchAMD(image, @origin)")

    def storage(self) -> None:
        image = self.image
        parameters = [] if self.is_subpass else [f"{_ints(3 if image.dim == Dim.Cube else self.layered)} P"]
        parameters += ["int sample"] if image.multisampled else []
        if "Lod" in self.words:
            if not self.has_levels:
                return
            parameters.append("int lod")
        if self.action == "write":
            self.add("void", [*parameters, f"{self.texel} data"], "@write")
        elif self.action == "atomic":
            self.atomic(parameters)
        else:
            self.add(self.texel, parameters, "@read")

    def atomic(self, parameters: list[str]) -> None:
        from shadewright.front.glsl.tables.atomics import OPERATIONS, atomic_forms

        name, base = self.words[1], self.type.element.base
        floats = OPERATIONS[name][1]
        kinds = [(spell(numeric(base)), "EXT_shader_image_int64" if WIDTHS[base] == 64 else "")]
        if base == F32:
            if floats is None:
                return
            kinds = [("float", "" if name == "Exchange" else floats)]
            kinds += [(f"f16vec{count}", "NV_shader_atomic_fp16_vector") for count in (2, 4)]
        for type, needs in kinds:
            for result, rest, also, recipe in atomic_forms(name, type, "@texel"):
                self.add(result, parameters + rest.split(", ")[1:], recipe, _both(needs, also))
                self.found[-1].bases = [base]

    def offset(self) -> list[str]:
        if "Offsets" in self.words:
            return ["const ivec2[4] offsets"]
        return [f"{_ints(self.image.axes)} offset"] if "Offset" in self.words else []

    def fetch(self) -> None:
        image = self.image
        if image.shadow or image.dim == Dim.Cube or (self.offset() and (image.dim == Dim.Buffer or image.multisampled)):
            return
        level = ["int sample"] if image.multisampled else ["int lod"] if self.has_levels else []
        self.add(self.texel, [f"{_ints(self.layered)} P", *level, *self.offset()], "@fetch")

    def gather(self) -> None:
        image = self.image
        explicit = "Lod" in self.words
        if image.axes < 2 or image.dim == Dim.Dim3D or (image.dim == Dim.Cube and self.offset()):
            return
        if explicit and (image.shadow or not self.has_levels):
            return
        parameters = [f"{_floats(self.layered)} P", *(["float compare"] if image.shadow else ["float lod"] * explicit)]
        parameters += self.offset()
        self.add(self.texel, parameters, "@gather")
        if not image.shadow:
            self.add(self.texel, parameters, "@gather", "", "const int comp")
            if not explicit and self.has_levels:
                self.add(self.texel, parameters, "@gather", "AMD_texture_gather_bias_lod", "const int comp, float bias")

    def sample(self) -> None:
        image, words = self.image, self.words
        projective, is_cube = "Proj" in words, image.dim == Dim.Cube
        if (projective and (is_cube or image.arrayed)) or (is_cube and self.offset()):
            return
        if not self.has_levels and ("Lod" in words or "Clamp" in words):
            return
        count = max(self.layered, 2) + 1 if image.shadow else self.layered
        # Shadow lookups with four coordinates or more had no room for a level at first.
        late = "EXT_texture_shadow_lod"
        also = late if image.shadow and (count >= 4 and "Lod" in words or count == 5 and "Grad" in words) else ""
        if image.shadow and count == 4 and "Offset" in words and len(words) == 1:
            also = f"130 {late}"
        rest = ["float compare"] if count == 5 else []
        rest += ["float lod"] if "Lod" in words else []
        rest += [f"{_floats(image.axes)} {name}" for name in ("dPdx", "dPdy") if "Grad" in words]
        rest += self.offset() + (["float lodClamp"] if "Clamp" in words else [])
        result = "float" if image.shadow and "Old" not in words else self.texel
        recipe = "@project" if projective else "@sample"
        for size in sorted({count + 1, 4}) if projective else [min(count, 4)]:
            parameters = [f"{_floats(size)} P", *rest]
            self.add(result, parameters, recipe, also)
            if "Lod" not in words and "Grad" not in words and self.has_levels:
                biased = f"{late} {_BIASED}" if image.shadow and image.arrayed and count >= 4 else _BIASED
                self.add(result, parameters, recipe, biased, "float bias")


def _both(first: str, second: str) -> str:
    """The requirement that holds when both do."""
    left, _, left_stages = first.partition("@")
    right, _, right_stages = second.partition("@")
    terms = [f"{a}+{b}" for a in left.split() for b in right.split()] or left.split() + right.split()
    stages = left_stages or right_stages
    return " ".join(terms) + (f" @{stages}" if stages else "")
