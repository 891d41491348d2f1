"""Turns amdgcn IR into a host function. Each amdgcn intrinsic becomes a call back into Python."""

import ctypes
import re
import struct

import llvmlite.binding as llvm

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()

SLOT = 32  # bytes for each value that passes between Python and the compiled code
_CODES = {"i1": "B", "i8": "B", "i16": "H", "i32": "I", "i64": "Q", "half": "e", "float": "I", "ptr": "Q"}
_TYPE = r"<\d+ x \w+>|\w+"
_CALLBACK = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)
_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_void_p, _CALLBACK)
_SAME_EVERYWHERE = re.compile(r"rsq|fract|cube|interp|lds\.param|buffer|exp$|kill|wqm|live|workgroup|mbcnt|s\.wait")


def _format(type):
    count, _, scalar = type[1:-1].split() if type.startswith("<") else (1, "", type)
    return struct.Struct(f"<{count}{_CODES[scalar]}")


def _slot(index):
    return f"getelementptr i8, ptr %slots, i32 {index * SLOT}"


def _shim(number, result, name, types):
    """Floats pass as their bits."""
    lines = [f"define {result} @{name}({', '.join(f'{type} %a{i}' for i, type in enumerate(types))}) {{"]
    lines += [f"%slots = alloca [{SLOT * (len(types) + 1)} x i8], align {SLOT}"]
    for index, type in enumerate(types):
        value = f"i8 %z{index}" if type == "i1" else f"{type} %a{index}"
        lines += [f"%z{index} = zext i1 %a{index} to i8"] if type == "i1" else []
        lines += [f"%p{index} = {_slot(index)}", f"store {value}, ptr %p{index}"]
    lines += ["%python = load ptr, ptr @python", f"call void %python(i32 {number}, ptr %slots)"]
    lines += ["ret void"] if result == "void" else [f"%r = load {result}, ptr %slots", f"ret {result} %r"]
    return "\n".join([*lines, "}"])


def _launcher(name, result, types):
    lines = [f"define void @launch.{name}(ptr %slots, ptr %python) {{", "store ptr %python, ptr @python"]
    for index, type in enumerate(types):
        lines += [f"%p{index} = {_slot(index)}", f"%a{index} = load {type}, ptr %p{index}, align 1"]
    call = f"call {result} @{name}({', '.join(f'{type} %a{index}' for index, type in enumerate(types))})"
    lines += [call] if result == "void" else [f"%r = {call}", f"store {result} %r, ptr %slots, align 1"]
    return "\n".join([*lines, "ret void", "}"])


class Program:
    """`handler(name, arguments)` is called for each intrinsic. A vector is a tuple."""

    def __init__(self, ir):
        self.handler = None
        self.error = None
        self._extra = ["@python = global ptr null"]
        self._functions = {}
        self._whole_wave = 0
        text = self._for_host(str(llvm.parse_assembly(ir)))
        self._intrinsics = []
        for result, name, operands in re.findall(rf"^declare (?:.*? )??({_TYPE}) @amd\.([\w.]+)\((.*)\)", text, re.M):
            types = [re.match(_TYPE, operand)[0] for operand in operands.split(", ") if operand]
            self._extra.append(_shim(len(self._intrinsics), result, f"amd.{name}", types))
            plain = re.sub(r"(\.(v\d+)?[fi]\d+)+$", "", name)
            self._intrinsics.append((plain, None if result == "void" else _format(result), list(map(_format, types))))
        self.crosses_lanes = any(name != "block" and _crosses_lanes(name) for name, _, _ in self._intrinsics)
        if not self.crosses_lanes:
            text = re.sub(r"  call void @amd\.block.*", "", text)
        text = re.sub(r"^declare .*@amd\..*", "", text, flags=re.M)
        module = llvm.parse_assembly("\n".join([text, *self._extra]))
        module.triple = llvm.get_process_triple()
        module.verify()
        features = llvm.get_host_cpu_features().flatten()
        machine = llvm.Target.from_triple(module.triple).create_target_machine(features=features, opt=0, jit=True)
        self._engine = llvm.create_mcjit_compiler(module, machine)
        self._engine.finalize_object()
        self._callback = _CALLBACK(self._called_back)

    def _for_host(self, text):
        text = re.sub(r",? !dbg !\d+|, !(llvm.loop|invariant.load) !\d+|^(!|attributes).*| #\d+", "", text, flags=re.M)
        text = re.sub(r"(,? )addrspace\(\d\)| inreg|amdgpu_\ws | syncscope\(\S+\)| range\(.*?\)", "", text)
        text = text.replace("addrspacecast", "bitcast").replace("@llvm.amdgcn.", "@amd.").replace(" immarg", "")
        self._shared = re.findall(r"@(shared\d+) = internal global \[(\d+)", text)
        text = re.sub(r"internal (global .*) poison", r"\1 zeroinitializer", text)
        # The GPU does not trap on division by zero, and a killed lane goes no further.
        text = re.sub(r"  (\S+) = ([us](?:div|rem)) (\w+) (\S+), (\S+)", _safe_division, text)
        text = re.sub(r"  call void @amd\.kill\(i1 (\S+)\)", _leave_if_killed, text)
        text = re.sub(r"  (\S+) = call (\w+) @amd\.set\.inactive\S+\((.*?)\)\n(.*?)  (\S+) = call \w+ @amd\.strict\.wwm\S+\((.*?)\)",
                      self._outline, text, flags=re.S)  # fmt: skip
        text = re.sub(
            r"^(?!start)\w+:.*", lambda m: f"{m[0]}\n  call void @amd.block(i32 {m.start()})", text, flags=re.M
        )
        arguments = re.findall(rf"({_TYPE})[^,]*? %([\w.]+)", re.search(r"@main\((.*)\)", text)[1])
        self.arguments = [name for _, name in arguments]
        self._add_function("main", "void", [type for type, _ in arguments])
        wide = "".join(f"declare {type} @amd.whole_wave.{type}(i32, {type}, {type})\n" for type in ("i32", "i64"))
        return f"{text}\ndeclare void @amd.block(i32)\n{wide * bool(self._whole_wave)}"

    def _outline(self, match):
        """What lies between set.inactive and strict.wwm runs on every lane, so it becomes a function of its own."""
        filled, type, operands, body, result, value = match.groups()
        name = f"whole_wave{self._whole_wave}"
        self._extra.append(f"define {type} @{name}({type} {filled}) {{\n{body}  ret {value}\n}}")
        self._add_function(name, type, [type])
        self._whole_wave += 1
        return f"  {result} = call {type} @amd.whole_wave.{type}(i32 {self._whole_wave - 1}, {operands})"

    def _add_function(self, name, result, types):
        self._extra.append(_launcher(name, result, types))
        self._functions[name] = list(map(_format, types))

    def _called_back(self, number, address):
        name, result, formats = self._intrinsics[number]
        slots = (ctypes.c_char * (SLOT * (len(formats) + 1))).from_address(address)
        values = [format.unpack_from(slots, SLOT * index) for index, format in enumerate(formats)]
        self.result, self.formats = result, formats  # for the intrinsics whose types vary
        try:
            answer = self.handler(name, [value if len(value) > 1 else value[0] for value in values])
            if result:
                count = len(result.unpack_from(slots))
                result.pack_into(slots, 0, *(list(answer)[:count] if hasattr(answer, "__len__") else [answer]))
        except Exception as error:  # it cannot pass through the compiled code
            self.error = self.error or error

    def call(self, name, values):
        formats = self._functions[name]
        slots = ctypes.create_string_buffer(SLOT * len(formats))
        for index, (format, value) in enumerate(zip(formats, values, strict=True)):
            format.pack_into(slots, SLOT * index, *(value if isinstance(value, tuple) else [value]))
        _FUNCTION(self._engine.get_function_address(f"launch.{name}"))(slots, self._callback)
        if self.error:
            raise self.error
        return formats[0].unpack_from(slots)[0]

    def clear_shared_memory(self):
        for name, dwords in self._shared:
            ctypes.memset(self._engine.get_global_value_address(name), 0, 4 * int(dwords))


def _crosses_lanes(name):
    if name.startswith("image."):
        return name.startswith(("image.sample", "image.gather4", "image.getlod")) and not re.search(
            r"\.(l|lz|d)\.", name
        )
    return not _SAME_EVERYWHERE.search(name)


def _safe_division(match):
    name, op, type, left, right = match.groups()
    return (
        f"  {name}.zero = icmp eq {type} {right}, 0\n  {name}.by = select i1 {name}.zero, {type} 1, {type} {right}\n"
        f"  {name} = {op} {type} {left}, {name}.by"
    )


def _leave_if_killed(match):
    at = match.start()
    return f"{match[0]}\n  br i1 {match[1]}, label %alive{at}, label %dead{at}\ndead{at}:\n  ret void\nalive{at}:"
