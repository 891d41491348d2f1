// Draws JOBS on WebGL of the given VERSION, and leaves the results in the page. See consumers.py.
const gl = document.createElement("canvas").getContext(VERSION === 1 ? "webgl" : "webgl2");
gl.getSupportedExtensions().forEach((name) => gl.getExtension(name));

function texture(width, texels) {
  const made = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, made);
  const format = VERSION === 1 ? gl.RGBA : gl.RGBA32F;
  gl.texImage2D(gl.TEXTURE_2D, 0, format, width, 1, 0, gl.RGBA, gl.FLOAT, new Float32Array(texels));
  for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
  for (const wrap of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(gl.TEXTURE_2D, wrap, gl.CLAMP_TO_EDGE);
  return made;
}

function buffer(target, data) {
  const made = gl.createBuffer();
  gl.bindBuffer(target, made);
  gl.bufferData(target, data, gl.STATIC_DRAW);
  return made;
}

function draw(job) {
  const program = gl.createProgram();
  for (const [stage, text] of Object.entries(job.stages)) {
    const shader = gl.createShader(stage === "vert" ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) return `${stage}: ${gl.getShaderInfoLog(shader)}`;
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) return gl.getProgramInfoLog(program);
  gl.useProgram(program);
  gl.activeTexture(gl.TEXTURE0);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture(job.width, 4 * job.width), 0);
  gl.bindTexture(gl.TEXTURE_2D, null);
  for (const [name, values] of Object.entries(job.uniforms)) gl.uniform4fv(gl.getUniformLocation(program, name), values);
  Object.entries(job.blocks).forEach(([name, words], number) => {
    gl.uniformBlockBinding(program, gl.getUniformBlockIndex(program, name), number);
    gl.bindBufferBase(gl.UNIFORM_BUFFER, number, buffer(gl.UNIFORM_BUFFER, new Uint32Array(words)));
  });
  Object.entries(job.textures).forEach(([name, texels], unit) => {
    gl.activeTexture(gl.TEXTURE1 + unit);
    texture(texels.length / 4, texels);
    gl.uniform1i(gl.getUniformLocation(program, name), unit + 1);
  });
  buffer(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]));
  const position = gl.getAttribLocation(program, "position");
  gl.enableVertexAttribArray(position);
  gl.vertexAttribPointer(position, 2, gl.FLOAT, false, 0, 0);
  gl.viewport(0, 0, job.width, 1);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const pixels = new Float32Array(4 * job.width);
  gl.readPixels(0, 0, job.width, 1, gl.RGBA, gl.FLOAT, pixels);
  const error = gl.getError();
  return error ? `WebGL error ${error}` : Array.from(pixels);
}

document.body.textContent = JSON.stringify(JOBS.map(draw));
