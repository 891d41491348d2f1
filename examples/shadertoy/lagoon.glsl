// Three glazed spheres over rippling water at dusk, written as for Shadertoy.

const vec3 SUN = normalize(vec3(-0.55, 0.16, 0.8));

mat2 turn(float a) { return mat2(cos(a), sin(a), -sin(a), cos(a)); }

float noise(vec2 p) {
    vec2 f = fract(p);
    return texture(iChannel0, (floor(p) + f * f * (3. - 2. * f) + .5) / 256.).r;
}

float clouds(vec2 p) {
    float sum = 0., weight = .5;
    for (int i = 0; i < 5; i++, weight *= .5) {
        sum += weight * noise(p);
        p = turn(.6) * p * 2.03;
    }
    return sum;
}

vec3 sky(vec3 ray) {
    float height = max(ray.y, 0.), sun = max(dot(ray, SUN), 0.);
    vec3 colour = mix(vec3(1., .45, .2), vec3(.05, .13, .4), pow(height, .35));
    colour += vec3(1., .6, .25) * (.5 * pow(sun, 24.) + 8. * pow(sun, 2500.));
    float cover = smoothstep(.45, .85, clouds(1.5 * ray.xz / (height + .12) + .1 * iTime));
    return mix(colour, vec3(1., .55, .4), .7 * cover * smoothstep(0., .1, height));
}

// How far along the ray the nearest sphere is, or -1.
float spheres(vec3 from, vec3 ray, out vec3 normal, out vec3 glaze) {
    float nearest = -1.;
    for (int i = 0; i < 3; i++) {
        float radius = 1. - .25 * float(i);
        vec3 centre = vec3(2.1 * mod(float(i) + 1., 3.) - 2.1, radius + .15 + .1 * sin(iTime + float(i)), -.5 * float(i));
        vec3 offset = from - centre;
        float b = dot(offset, ray), gap = b * b - dot(offset, offset) + radius * radius;
        if (gap < 0.) continue;
        float t = -b - sqrt(gap);
        if (t > 0. && (nearest < 0. || t < nearest)) {
            nearest = t;
            normal = (offset + t * ray) / radius;
            glaze = .5 + .45 * cos(2.1 * float(i) + vec3(0, 2, 4));
        }
    }
    return nearest;
}

vec3 trace(vec3 from, vec3 ray) {
    vec3 colour = vec3(0), carried = vec3(1);
    for (int bounce = 0; bounce < 4; bounce++) {
        vec3 normal, glaze;
        float t = spheres(from, ray, normal, glaze);
        if (t < 0.) {
            if (ray.y >= 0.) break;
            t = -from.y / ray.y;
            vec2 p = (from + t * ray).xz * vec2(2, 5) + iTime;
            normal = vec3(0, 1, 0);
            normal.xz += (vec2(noise(p), noise(p + 71.)) - .5) * .12 / (1. + .2 * t);
            normal = normalize(normal);
            glaze = vec3(.01, .06, .09);
        }
        float mirror = .15 + .85 * pow(1. - clamp(dot(-ray, normal), 0., 1.), 3.);
        colour += carried * (1. - mirror) * glaze * (.3 + .25 * normal.y + max(dot(normal, SUN), 0.));
        carried *= mirror;
        from += t * ray + .001 * normal;
        ray = reflect(ray, normal);
    }
    return colour + carried * sky(ray);
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 colour = vec3(0);
    for (int i = 0; i < 4; i++) {
        vec2 p = (2. * (fragCoord + vec2(i & 1, i >> 1) * .5 - .25) - iResolution.xy) / iResolution.y;
        colour += .25 * trace(vec3(0, 1.1, -5.5), normalize(vec3(p.x, p.y - .05, 2.4)));
    }
    fragColor = vec4(pow(colour / (1. + .3 * colour), vec3(1. / 2.2)), 1);
}
