// WebGL 1 style: loose uniforms, varyings and gl_FragColor need no flag.
precision mediump float;

uniform sampler2D scene;
uniform float time;
uniform float strength;
varying vec2 uv;

float scanline(float y) {
    return 0.9 + 0.1 * step(1.0, mod(y * 480.0 + time * 30.0, 2.0));
}

void main() {
    vec3 colour = texture2D(scene, uv).rgb;
    float edge = smoothstep(0.3, 0.75, distance(uv, vec2(0.5)));
    colour = mix(colour, vec3(0.0), edge * strength);
    gl_FragColor = vec4(colour * scanline(uv.y), 1.0);
}
