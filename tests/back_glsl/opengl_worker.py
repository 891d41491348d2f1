"""Draws jobs on Mesa's OpenGL or OpenGL ES through EGL: a JSON list comes in, and one goes out. See `consumers`."""

import ctypes
import json
import os
import sys
from ctypes import byref, c_char_p, c_float, c_int, c_ssize_t, c_uint, c_void_p

os.environ |= {"EGL_PLATFORM": "surfaceless", "LIBGL_ALWAYS_SOFTWARE": "1", "MESA_SHADER_CACHE_DISABLE": "true"}
egl = ctypes.CDLL("libEGL.so.1")
egl.eglGetProcAddress.restype = egl.eglGetDisplay.restype = egl.eglCreateContext.restype = c_void_p

SHADERS = {"vert": 0x8B31, "frag": 0x8B30, "geom": 0x8DD9, "tesc": 0x8E88, "tese": 0x8E87, "comp": 0x91B9}
TEXTURE_2D, RGBA32F, RGBA, FLOAT, NEAREST = 0x0DE1, 0x8814, 0x1908, 0x1406, 0x2600
FRAMEBUFFER, ARRAY_BUFFER, UNIFORM_BUFFER, STORAGE_BUFFER = 0x8D40, 0x8892, 0x8A11, 0x90D2


class Gl:
    def __getattr__(self, name):
        function = ctypes.CFUNCTYPE(c_void_p if name == "MapBufferRange" else c_int)
        address = egl.eglGetProcAddress(b"gl" + name.encode())
        called = ctypes.cast(address, function)
        called.argtypes = None
        return called


gl = Gl()


def start(es):
    display = c_void_p(egl.eglGetDisplay(None))
    assert egl.eglInitialize(display, None, None), "EGL did not start"
    egl.eglBindAPI(0x30A0 if es else 0x30A2)
    wanted = [0x3098, 3, 0x30FB, 2] if es else [0x3098, 4, 0x30FB, 5, 0x30FD, 1]
    context = egl.eglCreateContext(display, None, None, (c_int * 7)(*wanted, 0x3038))
    assert context and egl.eglMakeCurrent(display, None, None, c_void_p(context)), "Mesa gave no context"


def new(kind):
    name = c_uint()
    getattr(gl, f"Gen{kind}s")(1, byref(name))
    return name.value


def floats(values):
    return (c_float * len(values))(*values)


def texture(width, height, texels):
    name = new("Texture")
    gl.BindTexture(TEXTURE_2D, name)
    gl.TexImage2D(TEXTURE_2D, 0, RGBA32F, width, height, 0, RGBA, FLOAT, texels)
    gl.TexParameteri(TEXTURE_2D, 0x2800, NEAREST)
    gl.TexParameteri(TEXTURE_2D, 0x2801, NEAREST)
    return name


def buffer(target, data):
    name = new("Buffer")
    gl.BindBuffer(target, name)
    gl.BufferData(target, c_ssize_t(ctypes.sizeof(data)), data, 0x88E4)
    return name


def link(stages):
    program = gl.CreateProgram()
    log = ctypes.create_string_buffer(2000)
    done = c_int()
    for stage, text in stages.items():
        shader = gl.CreateShader(SHADERS[stage])
        gl.ShaderSource(shader, 1, byref(c_char_p(text.encode())), None)
        gl.CompileShader(shader)
        gl.GetShaderiv(shader, 0x8B81, byref(done))
        if not done:
            gl.GetShaderInfoLog(shader, len(log), None, log)
            raise ValueError(f"{stage}: {log.value.decode()}")
        gl.AttachShader(program, shader)
    gl.LinkProgram(program)
    gl.GetProgramiv(program, 0x8B82, byref(done))
    if not done:
        gl.GetProgramInfoLog(program, len(log), None, log)
        raise ValueError(log.value.decode())
    gl.UseProgram(program)
    return program


def compute(job, program):
    names = {}
    for number, (name, words) in enumerate(job["buffers"].items()):
        index = gl.GetProgramResourceIndex(program, 0x92E6, name.encode())
        binding = c_int(number)
        gl.GetProgramResourceiv(program, 0x92E6, index, 1, byref(c_uint(0x9302)), 1, None, byref(binding))
        names[name] = buffer(STORAGE_BUFFER, (c_uint * len(words))(*words))
        gl.BindBufferBase(STORAGE_BUFFER, binding, names[name])
    gl.DispatchCompute(*job["groups"])
    gl.MemoryBarrier(-1)
    after = {}
    for name, words in job["buffers"].items():
        gl.BindBuffer(STORAGE_BUFFER, names[name])
        address = gl.MapBufferRange(STORAGE_BUFFER, c_ssize_t(0), c_ssize_t(4 * len(words)), 1)
        after[name] = list((c_uint * len(words)).from_address(address))
        gl.UnmapBuffer(STORAGE_BUFFER)
    return after


def run(job):
    width = job["width"]
    gl.BindFramebuffer(FRAMEBUFFER, new("Framebuffer"))
    gl.FramebufferTexture2D(FRAMEBUFFER, 0x8CE0, TEXTURE_2D, texture(width, 1, floats([0.0] * 4 * width)), 0)
    program = link(job["stages"])
    for name, values in job["uniforms"].items():
        gl.Uniform4fv(gl.GetUniformLocation(program, name.encode()), len(values) // 4, floats(values))
    for number, (name, words) in enumerate(job["blocks"].items()):
        gl.UniformBlockBinding(program, gl.GetUniformBlockIndex(program, name.encode()), number)
        gl.BindBufferBase(UNIFORM_BUFFER, number, buffer(UNIFORM_BUFFER, (c_uint * len(words))(*words)))
    for unit, (name, texels) in enumerate(job["textures"].items()):
        gl.ActiveTexture(0x84C1 + unit)
        texture(len(texels) // 4, 1, floats(texels))
        gl.Uniform1i(gl.GetUniformLocation(program, name.encode()), unit + 1)
    gl.ActiveTexture(0x84C0)
    if "comp" in job["stages"]:
        return compute(job, program)
    gl.BindVertexArray(new("VertexArray"))
    buffer(ARRAY_BUFFER, floats([-1.0, -1.0, 3.0, -1.0, -1.0, 3.0]))
    position = gl.GetAttribLocation(program, b"position")
    gl.EnableVertexAttribArray(position)
    gl.VertexAttribPointer(position, 2, FLOAT, 0, 0, None)
    gl.Viewport(0, 0, width, 1)
    gl.DrawArrays(0xE if "tese" in job["stages"] else 4, 0, 3)
    pixels = floats([0.0] * 4 * width)
    gl.ReadPixels(0, 0, width, 1, RGBA, FLOAT, pixels)
    return list(pixels)


def attempt(job):
    try:
        result = run(job)
    except ValueError as error:
        return str(error)
    error = gl.GetError()
    return f"OpenGL error {error:#x}" if error else result


if __name__ == "__main__":
    start(sys.argv[1] == "es")
    json.dump([attempt(job) for job in json.load(sys.stdin)], sys.stdout)
