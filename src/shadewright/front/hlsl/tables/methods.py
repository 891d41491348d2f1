"""The methods of built-in objects.

`METHODS` has rows as in the table of intrinsics, by the object's family; the first parameter is the object. A row that
needs `writable` is only for the RW kinds. `TEXTURE_METHODS` gives an action and the names of the parameters, whose
types follow from the texture: those after `?` may be left out, a cube has no `offset`, and a texture that is joined
with its sampler takes no `sampler`.
"""

from __future__ import annotations

_CHANNELS = ("Red", "Green", "Blue", "Alpha")
_LAST = "?offset ?lodClamp ?status"
_COMPARED = "Compares depths with a value and filters the answers"

# Name: (description, action, parameters...)
TEXTURE_METHODS: dict[str, tuple[str, ...]] = {
    "Sample": ("The filtered value at a position.", "sample", f"sampler P {_LAST}"),
    "SampleBias": ("The filtered value, with a bias added to the level.", "sample", f"sampler P bias {_LAST}"),
    "SampleLevel": ("The filtered value at a given level.", "sample", "sampler P lod ?offset ?status"),
    "SampleGrad": ("The filtered value, with given derivatives.", "sample", f"sampler P dPdx dPdy {_LAST}"),
    "SampleCmp": (f"{_COMPARED}.", "sample", f"sampler P compare {_LAST}"),
    "SampleCmpBias": (f"{_COMPARED}, with a bias added to the level.", "sample", f"sampler P compare bias {_LAST}"),
    "SampleCmpGrad": (f"{_COMPARED}, with given derivatives.", "sample", f"sampler P compare dPdx dPdy {_LAST}"),
    "SampleCmpLevel": (f"{_COMPARED}, at a given level.", "sample", "sampler P compare lod ?offset ?status"),
    "SampleCmpLevelZero": (f"{_COMPARED}, at the largest level.", "sample", "sampler P compare ?offset ?status"),
    **{
        f"Gather{compared}{channel}": (
            f"The {(channel or 'Red').lower()} parts of the four texels that filtering would blend{how}.",
            "gather",
            f"sampler P{compare} ?offset ?status",
            f"sampler P{compare} offset1 offset2 offset3 offset4 ?status",
        )
        for compared, compare, how in (("", "", ""), ("Cmp", " compare", ", each compared with a value"))
        for channel in ("", *_CHANNELS)
    },
    "CalculateLevelOfDetail": ("The level that sampling here would use.", "level", "sampler P"),
    "CalculateLevelOfDetailUnclamped": ("That level, before it is kept in the texture's range.", "level", "sampler P"),
    "Load": ("One texel, by whole coordinates.", "load", "P sample ?offset ?status"),
    "SubpassLoad": ("The attachment's value at this pixel.", "subpass", "sample"),
    "GetDimensions": (
        "The size of the texture or of one level, and how many levels or samples it has.",
        "size",
        "width height depth samples",
        "lod width height depth levels",
    ),
    "GetSamplePosition": ("Where a sample lies in its pixel, in the standard patterns.", "position", "sample"),
}
# In sixteenths of a pixel, for 2, 4, 8 and 16 samples: Vulkan's standard sample locations, less the centre.
SAMPLE_POSITIONS = [
    0, 0, 0, 0, 4, 4, -4, -4, -2, -6, 6, -2, -6, 2, 2, 6,
    1, -3, -1, 3, 5, 1, -3, -5, -5, 5, -7, -1, 3, 7, 7, -7,
    1, 1, -1, -3, -3, 2, 4, -1, -5, -2, 2, 5, 5, 3, 3, -5, -2, 6, 0, -7, -4, -6, -6, 4, -8, 0, 7, -4, 6, 7, -7, -8,
]  # fmt: skip

_COUNTED: dict[str, tuple[str, ...]] = {
    "GetDimensions": (
        "How many elements there are, and the bytes from one to the next.",
        "void (any self, out uint count, out uint stride); ; ; !dimensions",
    )
}


def _word_atomic(name: str, parameters: str = "value", original: str = "?") -> tuple[str, ...]:
    """Signed values order differently, and the buffer's words are unsigned: the handler sees to that."""
    declared = "any self, uint offset, " + ", ".join([f"T {each}" for each in parameters.split()])
    forms = [declared] * (original != "!") + [f"{declared}, out T original"] * bool(original)
    bases = "float" if "Float" in name else "uint int"
    description = f"{name.replace('Float', '').removesuffix('Bitwise')} on the word at a byte offset."
    return description, *[f"void ({form}); {bases}; writable; !word {name}" for form in forms]


def _query() -> dict[str, tuple[str, ...]]:
    rows: dict[str, tuple[str, ...]] = {}
    for name, result, op, what in (
        ("InstanceIndex", "uint", "InstanceId", "The instance's place in the scene"),
        ("InstanceID", "uint", "InstanceCustomIndex", "The application's number for the instance"),
        (
            "InstanceContributionToHitGroupIndex",
            "uint",
            "InstanceShaderBindingTableRecordOffset",
            "The hit group offset",
        ),
        ("GeometryIndex", "uint", "GeometryIndex", "The geometry's place in its instance"),
        ("PrimitiveIndex", "uint", "PrimitiveIndex", "The primitive's place in its geometry"),
        ("ObjectRayOrigin", "float3", "ObjectRayOrigin", "Where the ray starts in object space"),
        ("ObjectRayDirection", "float3", "ObjectRayDirection", "The ray's direction in object space"),
        ("ObjectToWorld4x3", "float4x3", "ObjectToWorld", "The object-to-world matrix for row vectors"),
        ("WorldToObject4x3", "float4x3", "WorldToObject", "The world-to-object matrix for row vectors"),
        ("TriangleBarycentrics", "float2", "Barycentrics", "Where the triangle was hit"),
        ("TriangleFrontFace", "bool", "FrontFace", "Whether the front face was hit"),
        ("TriangleRayT|RayT", "float", "T", "The distance along the ray"),
        ("Type|Status", "uint", "Type", "The kind of primitive"),
    ):
        for number, state in enumerate(("Candidate", "Committed")):
            full = state + name.split("|")[-number]
            recipe = f"RayQueryGetIntersection{op}KHR(&self, {number}u)"
            rows[full] = (f"{what}, for the {state.lower()} hit.", f"{result} (ref any self); ; ; {recipe}")
            if result == "float4x3":
                row = f"float3x4 (ref any self); ; ; = transpose(self.{full}())"
                rows[full.replace("4x3", "3x4")] = (rows[full][0].replace("row", "column"), row)
    return rows


def _ray(result: str, op: str, description: str) -> tuple[str, ...]:
    return description, f"{result} (ref any self); ; ; RayQuery{op}KHR(&self)"


_SCENE = "ref any self, RaytracingAccelerationStructure scene, uint flags, uint mask"

METHODS: dict[str, dict[str, tuple[str, ...]]] = {
    "structured": {
        **_COUNTED,
        "Load": (
            "The element at an index.",
            "any (any self, uint index); ; ; = self[index]",
        ),
        "IncrementCounter": (
            "Adds one to the counter, and gives its old value.",
            "uint (any self); ; writable; !count 1",
        ),
        "DecrementCounter": (
            "Takes one from the counter, and gives its new value.",
            "uint (any self); ; writable; !count -1",
        ),
    },
    "append": {
        **_COUNTED,
        "Append": ("Adds an element at the end.", "void (any self, any value); ; ; = self[self.__next()] = value"),
        "__next": ("", "uint (any self); ; ; !count 1"),
    },
    "consume": {
        **_COUNTED,
        "Consume": ("Takes an element from the end.", "any (any self); ; ; = self[self.__last()]"),
        "__last": ("", "uint (any self); ; ; !count -1"),
    },
    "bytes": {
        "GetDimensions": ("The size in bytes.", "void (any self, out uint size); ; ; !dimensions"),
        **{
            f"Load{count}": (f"{what} at a byte offset.", f"uint{count} (any self, uint offset); ; ; !load")
            for count, what in (
                ("", "A word, or with <T> a T,"),
                ("2", "Two words"),
                ("3", "Three words"),
                ("4", "Four words"),
            )
        },
        "Store": ("Writes any value at a byte offset.", "void (any self, uint offset, any value); ; writable; !store"),
        **{
            f"Store{count}": (
                f"Writes {count} words at a byte offset.",
                f"void (any self, uint offset, uint{count} value); ; writable; !store",
            )
            for count in (2, 3, 4)
        },
        **{f"Interlocked{op}": _word_atomic(f"Interlocked{op}") for op in ("Add", "Min", "Max", "And", "Or", "Xor")},
        **{
            name: _word_atomic(name, parameters, original)
            for stem, suffix, parameters, original in (
                ("InterlockedExchange", "Float", "value", "!"),
                ("InterlockedCompareExchange", "FloatBitwise", "compare value", "!"),
                ("InterlockedCompareStore", "FloatBitwise", "compare value", ""),
            )
            for name in (stem, stem + suffix)
        },
    },
    "stream": {
        "Append": ("Adds a vertex to the current strip.", "void (any self, any vertex); ; @geom; !stream"),
        "RestartStrip": ("Ends the current strip.", "void (any self); ; @geom; !stream"),
    },
    "pointer": {"Get": ("The value at this address.", "any (any self); ; ; !pointer get")},
    "query": {
        "TraceRayInline": (
            "Starts a search along a ray.",
            f"void ({_SCENE}, RayDesc ray); ; ; "
            "= self.__start(scene, flags | own_flags, mask, ray.Origin, ray.TMin, ray.Direction, ray.TMax)",
        ),
        "__start": (
            "",
            f"void ({_SCENE}, float3 origin, float near, float3 direction, float far); ; ; "
            "RayQueryInitializeKHR(&self, scene, flags, mask, origin, near, direction, far)",
        ),
        "Proceed": _ray("bool", "Proceed", "Searches on, and says whether there is a candidate to decide on."),
        "Abort": _ray("void", "Terminate", "Ends the search."),
        "CommitNonOpaqueTriangleHit": _ray("void", "ConfirmIntersection", "Accepts the candidate triangle."),
        "CommitProceduralPrimitiveHit": (
            "Accepts the candidate box as a hit at a distance.",
            "void (ref any self, float t); ; ; RayQueryGenerateIntersectionKHR(&self, t)",
        ),
        "CandidateProceduralPrimitiveNonOpaque": (
            "Whether the candidate box is not opaque.",
            "bool (ref any self); ; ; LogicalNot(RayQueryGetIntersectionCandidateAABBOpaqueKHR(&self))",
        ),
        "RayFlags": _ray("uint", "GetRayFlags", "The flags that the search was started with."),
        "RayTMin": _ray("float", "GetRayTMin", "The distance at which the ray starts."),
        "WorldRayOrigin": _ray("float3", "GetWorldRayOrigin", "Where the ray starts, in world space."),
        "WorldRayDirection": _ray("float3", "GetWorldRayDirection", "The ray's direction, in world space."),
        **_query(),
    },
}
