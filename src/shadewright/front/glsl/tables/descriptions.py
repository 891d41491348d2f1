"""What GLSL's built-in names are for, in a line each. Only the language server imports this.

A single function is described in its own row of its table, and only families of them are here.

A row is a pattern and a description. `{1}` stands for the pattern's first group, put into words by `_PARTS`; a group
that matches nothing adds nothing. A vendor's suffix is taken off a name before it is looked up, and the first row that
matches wins.
"""

from __future__ import annotations

import re
from functools import cache

from shadewright.front.glsl.builtin_functions import description_in_row

LENGTH = "The number of elements of an array, of components of a vector, or of columns of a matrix."

_VENDOR = re.compile(r"_?(EXT|ARB|KHR|NV|AMD|ARM|QCOM|OVR|OES)$", re.IGNORECASE)
_COMBINE = "(Add|Mul|Min|Max|And|Or|Xor)"
_UPDATE = "(Add|Subtract|Min|Max|And|Or|Xor|Exchange|CompSwap)"
_PARTS = {
    "Add": "the sum", "Mul": "the product", "Min": "the minimum", "Max": "the maximum", "Subtract": "the difference",
    "add": "the sum", "min": "the minimum", "max": "the maximum", "And": "the bitwise and", "Or": "the bitwise or",
    "Xor": "the bitwise exclusive or", "Exchange": "the given value", "CompSwap": "the given value if it equals the compared one",
    "sin": "sine", "cos": "cosine", "tan": "tangent", "Fine": ", from this pixel's own neighbours",
    "Coarse": ", perhaps one for the whole quad", "Unorm": "numbers from 0 to 1", "Snorm": "numbers from -1 to 1",
    "Half": "16-bit floats", "Proj": ", after dividing the coordinates by their last component",
    "Lod": ", at a given level of detail", "Grad": ", with given derivatives", "Offset": ", moved by whole texels",
    "Offsets": ", each with an offset of its own", "Clamp": ", with a least level of detail", "Motion": ", at a given time",
    "sparse": " It returns a residency code, and the texel through a parameter.", "Inclusive": " up to and including this one",
    "Exclusive": " before this one", "Clustered": " of this one's cluster", "Partitioned": " in this one's partition",
    "Eq": "equal to", "Ge": "at least", "Gt": "above", "Le": "at most", "Lt": "below", "lessThan": "less than",
    "lessThanEqual": "at most", "greaterThan": "greater than", "greaterThanEqual": "at least", "equal": "equal to",
    "notEqual": "different from", "LSB": "lowest", "MSB": "highest", "NoPersp": ", with no perspective correction",
    "Centroid": ", at the centroid", "Sample": ", at the sample", "Inverse": ", inverted", "Transpose": ", transposed",
    "SAD": "absolute", "SSD": "squared", "Sat": ", and adds the result to an accumulator without overflow",
}  # fmt: skip

_FAMILIES = {
    "radians": "An angle in degrees, as radians.",
    "degrees": "An angle in radians, as degrees.",
    "(sin|cos|tan)": "The {1} of an angle in radians.",
    "a(sin|cos)": "The angle in radians whose {1} is x. Undefined outside -1 to 1.",
    "(sin|cos|tan)h": "The hyperbolic {1}.",
    "a(sin|cos|tan)h": "The number whose hyperbolic {1} is x.",
    "exp": "e to the power x.",
    "exp2": "2 to the power x.",
    "log": "The natural logarithm. Undefined unless x is positive.",
    "log2": "The logarithm to base 2. Undefined unless x is positive.",
    "(min|max)3?": "Gives {1} of the arguments, component by component.",
    "mid3": "The middle one of three values.",
    r"\w+BitsTo(\w+)": "The same bits, read as another type: {1}.",
    r"pack(Unorm|Snorm|Half)(\d)x\d+": "Packs {2} {1} into a uint, the first into the lowest bits.",
    r"unpack(Unorm|Snorm|Half)(\d)x\d+": "Unpacks {2} {1} from a uint, the first from the lowest bits.",
    r"pack\w+": "Joins the bits of the components into a wider value, the first into the lowest bits.",
    r"unpack\w+": "Splits the bits of a value into narrower components, the lowest bits first.",
    "dot": "The sum of the products of the components.",
    "dotPacked4x8(?:Acc(Sat))?": "Takes the dot product of the four bytes of two integers{1}.",
    "((?:less|greater)Than(?:Equal)?|equal|notEqual)": "For each component, whether x is {1} y.",
    "[iu]mulExtended": "The whole 64-bit product, as its high and low halves.",
    "count(Leading|Trailing)Zeros": "The number of {1} zero bits.",
    "dFd([xy])(Fine|Coarse)?": "How much the value changes from one pixel to the next along {1}{2}.",
    "fwidth(Fine|Coarse)?": "The sum of the absolute derivatives along x and y{1}.",
    "Emit(Stream)?Vertex": "Adds the outputs as a vertex to the current primitive. They are undefined afterwards.",
    "End(Stream)?Primitive": "Ends the current strip, so that the next vertex starts another.",
    r"memoryBarrier(\w+)": "Makes earlier accesses to {1} memory visible before later ones.",
    r"subgroupMemoryBarrier\w*": "Orders accesses to memory as the subgroup sees them.",
    f"(?:atomic|imageAtomic|atomicCounter){_UPDATE}": "Stores {1} in one indivisible step, and returns the old value.",
    "atomicLoad|imageAtomicLoad|atomicCounter": "Reads a value in one indivisible step.",
    "atomicStore|imageAtomicStore": "Writes a value in one indivisible step.",
    "anyInvocation|subgroupAny": "Whether the value is true in some active invocation of the subgroup.",
    "allInvocations|subgroupAll": "Whether the value is true in every active invocation of the subgroup.",
    "allInvocationsEqual|subgroupAllEqual": "Whether the value is the same in every active invocation of the subgroup.",
    f"subgroup(Partitioned)?(Inclusive|Exclusive|Clustered)?{_COMBINE}": "Gives {3} over the active invocations{1}{2}.",
    "(add|min|max)Invocations(?:(Inclusive|Exclusive)Scan)?(?:NonUniform)?": "Gives {1} over the invocations{2}.",
    "subgroupBroadcast|readInvocation": "The value that one given invocation has.",
    "subgroupBroadcastFirst|readFirstInvocation": "The value that the first active invocation has.",
    "subgroupBallot|ballot": "A bit for each invocation, set where it is active and its argument is true.",
    "subgroupBallot(Inclusive|Exclusive)?BitCount": "How many bits of a ballot are set for the invocations{1}.",
    "subgroupBallotFind([LM]SB)": "The {1} invocation whose bit of a ballot is set.",
    "subgroup(?:Clustered)?Rotate": "The value of the invocation a given amount further on, wrapping around.",
    r"subgroupQuadSwap(\w+)": "The value of the {1} neighbour in this quad.",
    "subgroupQuad(All|Any)": "Whether the value is true in {1} of this quad's invocations.",
    "swizzleInvocations(?:Masked)?": "Swaps values between invocations in a constant pattern.",
    "(begin|end)InvocationInterlock": "Marks where the code must {1} that overlapping fragments run one at a time.",
    "clock(?:2x32)?|time": "A counter that grows as the invocation runs.",
    "clockRealtime(?:2x32)?": "A clock that the whole device shares.",
    "(color|depth|stencil)AttachmentRead": "The {1} attachment's value at this pixel.",
    "cubeFace(Index|Coord)": "Where a direction meets a cube map: the face's {1}.",
    "(add|subtract)Saturate": "Integer '{1}' that stops at the type's limits.",
    "average(Rounded)?": "The {1} mean of two integers, without overflow.",
    "multiply32x16": "A 32-bit integer times the low 16 bits of another.",
    "textureFootprint(Lod|Grad)?(Clamp)?": "Which texels sampling would read{1}{2}.",
    r"textureBlockMatch\w*(SAD|SSD)": "The sum of the {1} differences between two blocks of texels.",
    "trace(?:Ray)?(Motion)?": "Traces a ray and runs the shaders that it meets{1}.",
    "executeCallable": "Runs a callable shader.",
    "reportIntersection": "Offers a hit at a distance, and returns whether it was accepted.",
    r"rayQueryGetIntersection(\w+)": "Of the query's candidate or accepted hit: its {1}.",
    r"rayQueryGet(\w+)": "Of the query: its {1}.",
    r"(?:rayQuery|hitObject)Is(\w+)": "Whether what it holds is of this kind: {1}.",
    r"hitObjectGet(\w+)": "Of the recorded hit or miss: its {1}.",
    r"hitObjectSet(\w+)": "Changes the hit object's {1}.",
    "hitObjectTraceRay(Motion)?": "Traces a ray{1}, and records the outcome without running its last shader.",
    r"hitObjectRecord(\w+?)(Motion)?": "Fills a hit object without tracing: {1}{2}.",
    "hitObjectExecuteShader": "Runs the closest-hit or miss shader of a recorded outcome.",
    "hitObjectReorderExecute": "Regroups the invocations by a hit object, and then runs its shader.",
    "hitObjectTrace(Motion)?ReorderExecute": "Traces a ray{1}, regroups the invocations by the outcome, and runs its shader.",
    "reorderThread": "Regroups invocations so that those with like hits or hints run together.",
    r"fetchMicroTriangleVertex(\w+)": "The {1} of a vertex of a displaced micro-triangle.",
    "coop(?:Mat|Vec)Load(?:Tensor)?": "Reads a cooperative matrix or vector from memory.",
    "coop(?:Mat|Vec)Store(?:Tensor)?": "Writes a cooperative matrix or vector to memory.",
    "coopMatMulAdd": "A * B + C, for cooperative matrices.",
    "coopVecMatMul(?:Add)?": "Multiplies a cooperative vector by a matrix in memory; the Add form also adds a bias.",
    r"coopVec(\w+)Accumulate": "Adds the {1} of cooperative vectors to memory.",
    r"setTensor(Layout|View)(\w+)": "The tensor {1} with another {2}.",
    "tensor(Read|Write)": "A {1} of a tensor's elements at given coordinates.",
    "(?:texture|image)Size": "The size in texels, and the number of layers.",
    "textureQuery(?:Lod|LOD)": "The level that sampling here would read, and the level of detail before clamping.",
    "textureQueryLevels": "How many mip levels the texture has.",
    "(?:texture|image)Samples": "How many samples each texel has.",
    "(sparse)?[iI]mageLoad(Lod)?": "Reads one texel of an image{2}.{1}",
    "imageStore(Lod)?": "Writes one texel of an image{1}.",
    "subpassLoad": "The input attachment's value at this pixel.",
    "fragmentMaskFetch": "Which stored fragment each sample of a compressed texel uses.",
    "fragmentFetch": "One stored fragment of a compressed texel.",
    "(sparse)?[tT]exelFetch(Offset)?": "Reads one texel by whole coordinates, with no filtering{2}.{1}",
    "(sparse)?[tT]extureGather(Lod)?(Offsets?)?": "One component of the four texels that filtering would blend{2}{3}.{1}",
    r"(sparse)?[tT]exture(?:\dD|Cube)?(?:Rect|Array)?(Proj)?(Lod|Grad)?(Offset)?(Clamp)?": "Samples a texture{2}{3}{4}{5}.{1}",
    r"shadow(?:\dD|Cube)(?:Rect|Array)?(Proj)?(Lod|Grad)?": "Compares a depth texture with a value{1}{2}.",
}

# Without their gl_.
_VARIABLES = {
    "Position": "The vertex's place in clip space.",
    "PointSize": "The width of a point, in pixels.",
    "ClipDistance": "Signed distances from planes. What lies at a negative distance is clipped away.",
    "CullDistance": "Signed distances from planes. A primitive wholly at a negative distance is dropped.",
    "ClipVertex": "The vertex's place for the fixed clip planes.",
    "in": "The vertices that the stage before has written.",
    "out": "The control points of the patch. Each invocation writes its own.",
    "Vertex(?:Index|ID)": "The vertex's number, the draw's first vertex included.",
    "InstanceIndex": "The instance's number, the draw's first instance included.",
    "InstanceID": "The instance's number, from 0 in each draw; for a ray, the instance that it met.",
    "Base(Vertex|Instance)": "The first {1} that the draw call named.",
    "DrawID": "The draw's number within a multi-draw call.",
    "PrimitiveID(?:In)?": "The primitive's number within the draw or geometry.",
    "InvocationID": "The control point, or the run of the geometry shader, that this invocation is for.",
    "PatchVerticesIn": "How many vertices the input patch has.",
    "TessCoord": "The vertex's place in the patch.",
    "TessLevel(Outer|Inner)": "How finely the patch's {1} edges are divided.",
    "Layer": "The layer of the framebuffer that the primitive goes to.",
    "ViewportIndex": "The viewport that the primitive goes to.",
    "(?:Secondary)?ViewportMask(?:PerView)?": "A bit for each viewport that the primitive goes to.",
    "SecondaryPosition": "The vertex's place in clip space for the second eye.",
    r"(\w+)PerView": "The {1} for each view.",
    "FragCoord": "The fragment's place in the window, its depth, and 1/w.",
    "FrontFacing": "Whether the primitive faces the viewer.",
    "PointCoord": "The fragment's place within its point, from 0 to 1.",
    "FragColor": "The fragment's colour.",
    "FragData": "The fragment's colour for each attachment.",
    "SecondaryFrag(?:Color|Data)": "The second colour for dual-source blending.",
    "BoundingBox": "The corners of a box in clip space that holds all that the patch becomes.",
    "RayQuery(Committed|Candidate)Intersection": "Selects a query's {1} hit.",
    "FragDepth": "Replaces the fragment's depth.",
    "FragStencilRef": "Replaces the stencil reference value.",
    "SampleID": "The sample's number. Reading it makes the shader run for each sample.",
    "SamplePosition": "The sample's place in its pixel. Reading it makes the shader run for each sample.",
    "SampleMaskIn": "A bit for each sample that the fragment covers.",
    "SampleMask": "A bit for each sample that the fragment may write.",
    "NumSamples": "How many samples each pixel has.",
    "HelperInvocation": "Whether this invocation runs only so that its neighbours have derivatives.",
    "NumWorkGroups": "How many workgroups were dispatched along each axis.",
    "WorkGroupSize": "How many invocations a workgroup has along each axis.",
    "WorkGroupID": "The workgroup's place in the dispatch.",
    "LocalInvocationID": "The invocation's place in its workgroup.",
    "GlobalInvocationID": "The invocation's place in the whole dispatch.",
    "LocalInvocationIndex": "The invocation's place in its workgroup, as one number.",
    "DeviceIndex": "The device's number within its group.",
    "View(?:Index|ID)": "The view that is being drawn.",
    "Sub[gG]roupSize": "How many invocations a subgroup has.",
    "Sub[gG]roupInvocation(?:ID)?": "The invocation's index in its subgroup.",
    "NumSubgroups": "How many subgroups the workgroup has.",
    "SubgroupID": "The subgroup's number in its workgroup.",
    r"Sub[gG]roup(\w\w)Mask": "A bit for each invocation of the subgroup whose index is {1} this one's.",
    "ShadingRate|FragSize|FragmentSize": "How many pixels the fragment covers along each axis.",
    "PrimitiveShadingRate": "The shading rate that the primitive asks for.",
    "FragInvocationCount|InvocationsPerPixel": "The most invocations that one fragment or pixel gets.",
    "FragFullyCovered": "Whether the primitive covers the whole pixel.",
    "BaryCoordPullModel": "1/w, 1/i and 1/j at the pixel's centre.",
    "BaryCoord(?:Smooth|(NoPersp))?(Centroid|Sample)?": "The weights of the primitive's vertices{1}{2}.",
    "Primitive(Point|Line|Triangle)Indices": "The vertices of each {1} that the mesh shader writes.",
    "PrimitiveIndices": "The vertices of all the primitives that the mesh shader writes.",
    "Mesh(Vertices|Primitives)": "The built-in outputs of the mesh's {1}.",
    "CullPrimitive": "True drops the primitive.",
    "TaskCount": "How many mesh workgroups to launch.",
    "PrimitiveCount": "How many primitives the mesh shader writes.",
    "MeshViewCount": "How many views this workgroup serves.",
    "MeshViewIndices": "The views that this workgroup serves.",
    "LaunchID": "The invocation's place in the grid of rays.",
    "LaunchSize": "The size of the grid of rays.",
    "InstanceCustomIndex": "The number that the application gave the instance that was met.",
    "GeometryIndex": "Which geometry of the instance was met.",
    "(World|Object)Ray(Origin|Direction)": "The ray's {2} in {1} space.",
    "RayTmin": "Where along the ray the search starts.",
    "RayTmax|HitT": "Where along the ray the search ends, which is at the hit once there is one.",
    "IncomingRayFlags": "The flags that the ray was traced with.",
    "CullMask": "The mask that the ray was traced with.",
    "HitKind": "Which side of a triangle was hit, or what the intersection shader reported.",
    r"HitKind(\w+)": "The hit kind for a {1}.",
    "(Object|World)To(World|Object)(?:3x4)?": "The instance's transform from {1} space to {2} space.",
    "CurrentRayTime": "The time that the ray was traced at.",
    "ClusterID": "The cluster that was hit.",
    "ClusterIDNone": "The cluster number of a hit that lies in no cluster.",
    r"HitIs(\w+)": "Whether the primitive that was hit is of this kind: {1}.",
    r"Hit(\w+)": "Of the primitive that was hit: the {1}.",
    "WarpsPerSM": "The most warps that one multiprocessor runs.",
    "(?:SM|Core)Count": "How many shader cores the device has.",
    "(?:SM|Core)ID": "The shader core that runs this invocation.",
    "WarpID": "The warp's number in its core.",
    "(Core|Warp)MaxID": "The highest number that a {1} can have.",
    r"Tile(\w+)": "The current tile's {1}, in pixels.",
    "DepthRange": "The viewport's near and far depths, and their difference.",
    r"(Vertex|Normal|FogCoord|Color|SecondaryColor|MultiTexCoord\d)": "The fixed pipeline's attribute: {1}.",
    "((?:Front|Back)(?:Secondary)?Color|TexCoord|FogFragCoord)": "The fixed pipeline's interpolated {1}.",
    r"(\w+Matrix)(Inverse)?(Transpose)?": "The fixed pipeline's {1}{2}{3}.",
    r"(NormalScale|\w+Plane\w?|TextureEnvColor|Point|Fog|\w+Material|\w*Light(?:Source|Model|\w*Product))": "The fixed pipeline's state: {1}.",
    r"Max(\w+)": "The implementation's upper limit on {1}.",
    r"Min(\w+)": "The implementation's lower limit on {1}.",
    r"Scope(\w+)": "A scope for barriers and atomics: the {1}.",
    r"Semantics(\w+)": "How a barrier or an atomic orders memory: {1}.",
    r"StorageSemantics(\w+)": "The memory that a barrier or an atomic orders: {1}.",
    r"RayFlags(\w+)": "A flag for tracing a ray: {1}.",
    r"RayQuery(Committed|Candidate)Intersection(\w+)": "A kind of {1} hit: {2}.",
    r"ShadingRateFlag(\d)(\w+)Pixels": "The shading rate's bit for {1} {2} pixels.",
    r"MatrixUse(\w+)": "The part that a cooperative matrix plays in a product: {1}.",
    r"(?:Matrix|Tensor)Operands(\w+)": "A flag for the operation: {1}.",
    r"Cooperative\w*MatrixLayout(\w+)": "How a matrix lies in memory: {1}.",
    r"CooperativeMatrixClampMode(\w+)": "What lies outside a tensor: {1}.",
    r"ComponentType(\w+)": "How a cooperative vector's or matrix's numbers are stored: {1}.",
}

# Qualifiers and attributes.
_WORDS = {
    "const": "The value never changes after its initializer.",
    "in": "An input of the stage, or a parameter that is copied in.",
    "out": "An output of the stage, or a parameter that is copied out when the function returns.",
    "inout": "The argument is copied in, and copied back when the function returns.",
    "uniform": "The host sets it, and it is the same for a whole draw or dispatch.",
    "attribute": "A vertex shader's input.",
    "varying": "A vertex shader's output, or a fragment shader's input.",
    "buffer": "A block in memory that shaders can also write.",
    "shared": "One copy that all invocations of a workgroup share.",
    "taskPayloadShared|task": "What a task shader passes to its mesh shaders.",
    "(rayPayload|callableData)": "The {1} that this shader passes to those that it invokes.",
    "(rayPayload|callableData)In": "The {1} that this shader was given.",
    "hit(?:Object)?Attribute": "What an intersection tells the hit shaders.",
    "tileImage": "An attachment that is read from tile memory.",
    "(low|medium|high)p": "The value needs {1} precision.",
    "invariant": "The same expression gives exactly the same output in every shader.",
    "smooth": "Interpolated with perspective correction. That is the default.",
    "flat": "Every fragment gets the value of one vertex.",
    "noperspective": "Interpolated in screen space.",
    "__explicitInterp|pervertex": "Not interpolated: the shader reads each vertex's value.",
    "centroid": "Interpolated at a point that both the pixel and the primitive cover.",
    "sample": "Interpolated at each sample, so the shader runs for each.",
    "patch": "One value for the whole patch.",
    "per(primitive|view)": "One value for each {1}.",
    "(read|write)only": "The shader may only {1} this memory.",
    "restrict": "No other variable reaches the same memory.",
    "volatile": "The memory may change at any time, so every read fetches it.",
    "coherent": "Writes can be seen by other invocations.",
    r"(\w+)coherent": "Writes can be seen by other invocations within this scope: {1}.",
    "nonprivate": "Accesses take part in the ordering that barriers set up.",
    "nontemporal": "The data is unlikely to be needed again soon.",
    "precise": "The arithmetic behind this value is neither fused nor reordered.",
    "nonuniform": "The value may differ between invocations, even where it picks a resource.",
    "layout": "Says where something is bound, how it lies in memory, or how the stage runs.",
    "subroutine": "A function that the host picks. SPIR-V has none.",
    r"spirv_(\w+)": "Passes SPIR-V straight through: {1}.",
    "flatten": "Asks for both sides to run, with no branch.",
    "dont_flatten|branch": "Asks for a real branch.",
    "unroll": "Asks for the loop to be unrolled.",
    "dont_unroll|loop": "Asks for the loop to stay a loop.",
    "dependency_infinite": "Promises that no iteration depends on another.",
    "dependency_length": "Promises that iterations closer than this do not depend on each other.",
    "(min|max)_iterations": "Promises {1} number of iterations.",
    "iteration_multiple": "Promises that the number of iterations is a multiple of this.",
    "peel_count": "Asks for this many iterations to be taken out of the loop.",
    "partial_count": "Asks for the loop to be unrolled this many times.",
    "subgroup_uniform_control_flow": "A subgroup that was together before a branch is together after it.",
    "maximally_reconverges": "Invocations come together again as early as they can.",
}

_LAYOUTS = {
    "location": "The slot of an input, output or uniform.",
    "component": "The first component used within the location.",
    "index": "Which input of dual-source blending the colour is.",
    "binding": "The resource's number in its descriptor set.",
    "set": "The descriptor set that holds the resource.",
    "input_attachment_index": "Which of the subpass's input attachments this is.",
    "constant_id": "Makes it a specialisation constant with this number.",
    "push_constant": "The block is filled from the command buffer.",
    "shaderrecord": "The block is this shader's record in the binding table.",
    "buffer_reference": "The block's name becomes a type of pointer.",
    "buffer_reference_align": "The alignment in bytes of such a pointer.",
    "shared|packed": "The implementation lays the block out.",
    "std140": "The standard layout in which array elements and structs align to 16 bytes.",
    "std430": "The standard layout in which array elements and structs keep their own alignment.",
    "scalar": "Every member aligns only as its scalars do.",
    "(row|column)_major": "The components of each {1} of a matrix lie together.",
    "offset|member_offset": "The place in bytes within the buffer.",
    "align": "The least alignment in bytes of members.",
    r"xfb_(\w+)": "The {1} for transform feedback.",
    "stream": "The vertex stream that the output goes to.",
    r"local_size_(\w)": "How many invocations a workgroup has along {1}.",
    r"local_size_(\w)_id": "The specialisation constant that gives the workgroup's size along {1}.",
    "origin_upper_left": "gl_FragCoord counts from the top.",
    "pixel_center_integer": "Pixel centres lie at whole coordinates.",
    r"(depth|stencil_ref)_(\w+)": "Promises how the {1} that is written compares with the original: {2}.",
    "points|(?:lines|triangles)(?:_adjacency)?|(?:line|triangle)_strip|quads|isolines": "The kind of primitive that the stage reads, writes or divides.",
    "invocations": "How often the geometry shader runs for each primitive.",
    "max_(vertices|primitives)": "The most {1} that the shader writes.",
    "vertices": "How many control points the output patch has.",
    r"(\w+)_spacing": "How an edge is divided: {1}.",
    "cc?w": "The order of the generated triangles' vertices: cw is clockwise.",
    "point_mode": "Tessellation gives points.",
    "early_fragment_tests": "Depth and stencil tests run before the shader.",
    "early_and_late_fragment_tests": "Depth and stencil tests may run both before and after the shader.",
    "post_depth_coverage": "gl_SampleMaskIn leaves out samples that failed the early tests.",
    r"(\w+)_interlock_(\w+)": "Fragments that share a {1} run their critical sections one at a time, {2}.",
    r"derivative_group_(\w+)": "How invocations are grouped for derivatives: {1}.",
    "quad_derivatives": "Derivatives need only the quad to be together.",
    "full_quads": "Every quad starts with four invocations.",
    r"non_coherent_\w+": "Reads of the attachment need not follow the order of primitives.",
    "passthrough": "The input is copied to the output.",
    "viewport_relative": "The viewport's index is added to the layer.",
    "secondary_view_offset": "What is added to the layer for the second eye.",
    "override_coverage": "gl_SampleMask may turn on samples that the primitive does not cover.",
    "tile_attachment": "The image is an attachment in tile memory.",
    r"shading_rate_(\w)": "How many pixels of the tile one invocation serves along {1}.",
    "descriptor_heap": "The resource is taken from the heap of descriptors.",
    "descriptor_stride": "The bytes from one descriptor of the heap to the next.",
    r"blend_support_(\w+)": "The output may be blended by this advanced rule: {1}.",
    "bank": "The bank of push constants that holds the block.",
    "num_views": "How many views are drawn at once.",
    "primitive_culling": "Allows the ray flags that skip triangles or boxes.",
    r"r[gba]*\d\w*": "The format of the image's texels.",
}

_TYPES = {
    r"\w*vec(\d)": "A vector of {1} components.",
    r"\w*mat(\d)x(\d)": "A matrix of {1} columns and {2} rows.",
    r"\w*mat(\d)": "A matrix of {1} columns and {1} rows.",
    "sampler(?:Shadow)?": "How a texture is filtered and wrapped.",
    r"\w*sampler\w+Shadow": "A depth texture with a sampler that compares.",
    r"\w*sampler\w+": "A texture together with its sampler.",
    r"\w*texture\w+": "A texture without a sampler.",
    r"\w*image\w+": "Texels that are read or written one at a time, with no filtering.",
    r"\w*subpassInput\w*": "An attachment that an earlier subpass wrote.",
}
_CAMEL_WORDS = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z]?[a-z]+\d*|[A-Z\d]+")


def _in_words(part: str | None) -> str:
    words = _CAMEL_WORDS.findall(part or "")
    return _PARTS.get(part or "") or " ".join([word if word.isupper() else word.lower() for word in words])


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def _look_up(table: dict[str, str], name: str) -> str:
    name = _VENDOR.sub("", name)
    for pattern, text in table.items():
        if name.startswith(pattern[0]) or not pattern[0].isalpha() or "|" in pattern:
            if match := _compiled(pattern).fullmatch(name):
                return " ".join(text.format("", *map(_in_words, match.groups())).split())
    return ""


def describe(name: str) -> str:
    """Of a built-in function, variable or constant."""
    return (
        _look_up(_VARIABLES, name[3:])
        if name.startswith("gl_")
        else description_in_row(name) or _look_up(_FAMILIES, name)
    )


def describe_word(word: str) -> str:
    return _look_up(_WORDS, word)


def describe_layout(name: str) -> str:
    return _look_up(_LAYOUTS, name)


def describe_type(name: str) -> str:
    return _look_up(_TYPES, name)
