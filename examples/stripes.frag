// WebGL 1: a loose uniform, and a mod that floors.
precision mediump float;
uniform float time;
varying vec2 uv;

void main() {
    float stripe = mod(uv.x * 8.0 - time, 1.0);
    gl_FragColor = vec4(uv, stripe, 1.0);
}
