#version 450
// A lighthouse on an island, ray-marched: terrain, sea, clouds, fog and a film look.

layout(binding = 0, std140) uniform Frame {
    vec2 resolution;
    vec2 orbit;
    vec3 sunDirection;
    float time;
    float cloudCover;
    float waveHeight;
    float fogDensity;
    int samples;
} frame;

layout(location = 0) out vec4 outColour;

#define PI 3.14159265
#define TAU (2.0 * PI)
#define FAR 220.0
#define saturate(x) clamp(x, 0.0, 1.0)
#define REPEAT(i, count) for (int i = 0; i < (count); i++)

#ifndef QUALITY
#define QUALITY 2
#endif
#if QUALITY >= 2
#define MARCH_STEPS 160
#define CLOUD_STEPS 24
#define TERRAIN_OCTAVES 7
#else
#define MARCH_STEPS 80
#define CLOUD_STEPS 10
#define TERRAIN_OCTAVES 4
#endif

const int SKY = 0;
const int GROUND = 1;
const int TOWER = 2;
const int IRON = 3;
const int LAMP = 4;
const int TIMBER = 5;
const int ROOF = 6;

const vec3 TOWER_BASE = vec3(0.0, 5.0, 0.0);
const vec3 SUN_COLOUR = vec3(3.2, 2.7, 2.1);

struct Ray {
    vec3 origin;
    vec3 direction;
};

struct Hit {
    float distance;
    int material;
};

struct Paint {
    vec3 albedo;
    vec3 glow;
    float roughness;
    float metal;
};

// Noise

uint scramble(uvec3 cell) {
    uint h = cell.x * 0x9E3779B1u ^ cell.y * 0x85EBCA77u ^ cell.z * 0xC2B2AE3Du;
    h ^= h >> 15;
    h *= 0x2C1B3C6Du;
    h ^= h >> 12;
    return h;
}

float random(ivec3 cell) {
    return float(scramble(uvec3(cell)) >> 8) / 16777216.0;
}

float random(ivec2 cell) {
    return random(ivec3(cell, 17));
}

// The value, and its slope in x and y.
vec3 slopedNoise(vec2 p) {
    ivec2 cell = ivec2(floor(p));
    vec2 f = fract(p);
    vec2 w = f * f * (3.0 - 2.0 * f);
    vec2 dw = 6.0 * f * (1.0 - f);
    float a = random(cell);
    float b = random(cell + ivec2(1, 0));
    float c = random(cell + ivec2(0, 1));
    float d = random(cell + ivec2(1, 1));
    float twist = a - b - c + d;
    return vec3(mix(mix(a, b, w.x), mix(c, d, w.x), w.y), dw * (vec2(b - a, c - a) + twist * w.yx));
}

float noise(vec3 p) {
    ivec3 cell = ivec3(floor(p));
    vec3 w = smoothstep(0.0, 1.0, fract(p));
    float sum = 0.0;
    REPEAT(corner, 8) {
        ivec3 offset = ivec3(corner, corner >> 1, corner >> 2) & 1;
        vec3 weight = mix(1.0 - w, w, vec3(offset));
        sum += random(cell + offset) * weight.x * weight.y * weight.z;
    }
    return sum;
}

float layeredNoise(vec3 p, int octaves) {
    float sum = 0.0;
    float amplitude = 0.5;
    REPEAT(i, octaves) {
        sum += amplitude * noise(p);
        p = p.yzx * 2.03 + 11.7;
        amplitude *= 0.5;
    }
    return sum;
}

// Shapes

mat2 turn(float angle) {
    float c = cos(angle), s = sin(angle);
    return mat2(c, s, -s, c);
}

float box(vec3 p, vec3 halfSize) {
    vec3 outside = abs(p) - halfSize;
    return length(max(outside, 0.0)) + min(max(outside.x, max(outside.y, outside.z)), 0.0);
}

float cylinder(vec3 p, float radius, float halfHeight) {
    vec2 outside = vec2(length(p.xz) - radius, abs(p.y) - halfHeight);
    return length(max(outside, 0.0)) + min(max(outside.x, outside.y), 0.0);
}

float ring(vec3 p, float radius, float thickness) {
    return length(vec2(length(p.xz) - radius, p.y)) - thickness;
}

float rod(vec3 p, vec3 from, vec3 to, float radius) {
    vec3 along = to - from;
    float t = saturate(dot(p - from, along) / dot(along, along));
    return distance(p, from + along * t) - radius;
}

float blend(float a, float b, float width) {
    float overlap = max(width - abs(a - b), 0.0) / width;
    return min(a, b) - 0.25 * width * overlap * overlap;
}

vec2 aroundAxis(vec2 p, float copies) {
    float sector = TAU / copies;
    float angle = mod(atan(p.y, p.x) + 0.5 * sector, sector) - 0.5 * sector;
    return length(p) * vec2(cos(angle), sin(angle));
}

void keepNearer(inout Hit hit, float candidate, int material) {
    if (candidate < hit.distance) {
        hit = Hit(candidate, material);
    }
}

// The scene

float terrainHeight(vec2 p, int octaves) {
    float shore = 1.0 - smoothstep(4.0, 30.0, length(p));
    vec2 q = p * 0.09;
    vec2 slope = vec2(0.0);
    float height = 0.0;
    float amplitude = 1.0;
    REPEAT(i, octaves) {
        vec3 n = slopedNoise(q);
        slope += n.yz;
        height += amplitude * n.x / (1.0 + dot(slope, slope));
        amplitude *= 0.48;
        q = turn(0.65) * q * 2.1;
    }
    return height * 4.0 + shore * 7.6 - 5.5;
}

void lighthouse(vec3 p, inout Hit hit) {
    p -= TOWER_BASE;
    float taper = 1.5 - 0.055 * p.y;
    float shaft = cylinder(p - vec3(0.0, 3.0, 0.0), taper, 6.0);
    vec3 window = vec3(abs(p.x) - taper, mod(p.y, 3.0) - 1.5, p.z);
    shaft = max(shaft, -box(window, vec3(0.2, 0.35, 0.18)));
    keepNearer(hit, blend(shaft, cylinder(p - vec3(0.0, 9.0, 0.0), 1.6, 0.1), 0.5), TOWER);

    vec3 top = p - vec3(0.0, 9.0, 0.0);
    vec3 post = vec3(aroundAxis(top.xz, 16.0), top.y).xzy;
    float railing = min(ring(top - vec3(0.0, 0.8, 0.0), 1.5, 0.03), ring(top - vec3(0.0, 0.45, 0.0), 1.5, 0.02));
    railing = min(railing, rod(post, vec3(1.5, 0.0, 0.0), vec3(1.5, 0.8, 0.0), 0.025));
    vec3 bar = vec3(aroundAxis(top.xz, 8.0), top.y).xzy;
    keepNearer(hit, min(railing, rod(bar, vec3(0.8, 0.0, 0.0), vec3(0.8, 1.6, 0.0), 0.04)), IRON);
    keepNearer(hit, length(top - vec3(0.0, 0.9, 0.0)) - 0.4, LAMP);

    float dome = max(length(top - vec3(0.0, 1.5, 0.0)) - 0.95, 1.6 - top.y);
    keepNearer(hit, blend(dome, rod(top, vec3(0.0, 2.3, 0.0), vec3(0.0, 3.1, 0.0), 0.02), 0.2), ROOF);
}

void cottage(vec3 p, inout Hit hit) {
    p -= TOWER_BASE + vec3(4.2, -0.3, 1.5);
    p.xz = turn(0.4) * p.xz;
    float walls = max(box(p, vec3(1.8, 2.4, 1.2)), (abs(p.z) + p.y - 2.3) * 0.707);
    walls = max(walls, -box(p - vec3(0.5, 0.2, 1.2), vec3(0.3, 0.7, 0.15)));
    keepNearer(hit, min(walls, box(p - vec3(-1.1, 2.2, 0.3), vec3(0.2, 0.7, 0.2))), TOWER);

    vec3 slope = vec3(p.x, p.y - 2.35, abs(p.z));
    slope.zy = turn(PI / 4.0) * slope.zy;
    keepNearer(hit, box(slope - vec3(0.0, 0.0, 1.0), vec3(2.0, 0.05, 1.05)), ROOF);
}

void jetty(vec3 p, inout Hit hit) {
    p -= vec3(-3.0, 0.9, 21.0);
    vec3 plank = vec3(p.xy, p.z - 0.4 * clamp(round(p.z / 0.4), -15.0, 15.0));
    vec3 pile = vec3(abs(p.x) - 0.9, p.y + 1.5, p.z - 3.0 * clamp(round(p.z / 3.0), -2.0, 2.0));
    keepNearer(hit, min(box(plank, vec3(1.0, 0.04, 0.17)), cylinder(pile, 0.12, 2.0)), TIMBER);
}

Hit scene(vec3 p, int octaves) {
    Hit hit = Hit(0.6 * (p.y - terrainHeight(p.xz, octaves)), GROUND);
    float bounds = cylinder(p - TOWER_BASE - vec3(1.5, 5.0, 0.0), 7.0, 9.0);
    if (bounds < 1.0) {
        lighthouse(p, hit);
        cottage(p, hit);
    } else {
        hit.distance = min(hit.distance, bounds);
    }
    jetty(p, hit);
    return hit;
}

Hit march(Ray ray, float limit) {
    float t = 0.05;
    REPEAT(i, MARCH_STEPS) {
        Hit hit = scene(ray.origin + ray.direction * t, TERRAIN_OCTAVES - 2);
        if (abs(hit.distance) < 0.0008 * t) {
            return Hit(t, hit.material);
        }
        t += hit.distance;
        if (t > limit) {
            break;
        }
    }
    return Hit(FAR, SKY);
}

vec3 sceneNormal(vec3 p, float t) {
    const vec3 corners[4] = vec3[](vec3(1, -1, -1), vec3(-1, -1, 1), vec3(-1, 1, -1), vec3(1, 1, 1));
    vec3 sum = vec3(0.0);
    REPEAT(i, corners.length()) {
        sum += corners[i] * scene(p + corners[i] * 0.0006 * t, TERRAIN_OCTAVES).distance;
    }
    return normalize(sum);
}

float softShadow(vec3 p, vec3 toLight) {
    float light = 1.0;
    float t = 0.1;
    do {
        float gap = scene(p + toLight * t, 3).distance;
        light = min(light, 12.0 * gap / t);
        t += clamp(gap, 0.1, 2.0);
    } while (t < 40.0 && light > 0.002);
    return smoothstep(0.0, 1.0, light);
}

float openness(vec3 p, vec3 normal) {
    float blocked = 0.0;
    float weight = 1.0;
    for (float reach = 0.1; reach < 1.0; reach += 0.2) {
        blocked += weight * (reach - scene(p + normal * reach, 3).distance);
        weight *= 0.6;
    }
    return saturate(1.0 - 0.9 * blocked);
}

// Sky and clouds

float phase(float cosine, float g) {
    return (1.0 - g * g) / (4.0 * PI * pow(1.0 + g * g - 2.0 * g * cosine, 1.5));
}

vec3 clearSky(vec3 direction) {
    float towardsSun = dot(direction, frame.sunDirection);
    float air = 1.0 / (max(direction.y, 0.0) + 0.12);
    vec3 scattered = 1.0 - exp(-air * vec3(0.09, 0.2, 0.48));
    vec3 sunlight = exp(-vec3(0.05, 0.12, 0.3) / (max(frame.sunDirection.y, 0.0) + 0.08));
    vec3 colour = scattered * mix(vec3(1.0), sunlight, 0.6) * (0.8 + 0.3 * towardsSun * towardsSun);
    colour += sunlight * phase(towardsSun, 0.8) * 0.25;
    return colour + SUN_COLOUR * sunlight * smoothstep(0.9996, 0.9999, towardsSun) * 8.0;
}

float cloudDensity(vec3 p) {
    float layer = smoothstep(60.0, 68.0, p.y) * (1.0 - smoothstep(75.0, 100.0, p.y));
    vec3 drifted = p * 0.018 + vec3(frame.time * 0.03, 0.0, frame.time * 0.01);
    return saturate((layeredNoise(drifted, 4) - 1.0 + frame.cloudCover) * 5.0) * layer;
}

vec4 clouds(Ray ray, float jitter) {
    if (ray.direction.y < 0.02) {
        return vec4(0.0, 0.0, 0.0, 1.0);
    }
    vec2 span = (vec2(60.0, 100.0) - ray.origin.y) / ray.direction.y;
    float stride = (span.y - span.x) / float(CLOUD_STEPS);
    float forward = phase(dot(ray.direction, frame.sunDirection), 0.35) * 6.0;
    vec4 sum = vec4(0.0, 0.0, 0.0, 1.0);
    REPEAT(i, CLOUD_STEPS) {
        vec3 p = ray.origin + ray.direction * (span.x + (float(i) + jitter) * stride);
        float density = cloudDensity(p);
        if (density <= 0.0) {
            continue;
        }
        float shade = exp(-2.5 * cloudDensity(p + frame.sunDirection * 7.0));
        vec3 light = SUN_COLOUR * shade * forward * 0.4 + vec3(0.3, 0.36, 0.46);
        float through = exp(-density * stride * 0.08);
        sum.rgb += sum.a * light * (1.0 - through);
        sum.a *= through;
        if (sum.a < 0.02) {
            break;
        }
    }
    return mix(vec4(0.0, 0.0, 0.0, 1.0), sum, smoothstep(0.02, 0.2, ray.direction.y));
}

vec3 sky(Ray ray, float jitter) {
    vec4 cover = clouds(ray, jitter);
    return clearSky(ray.direction) * cover.a + cover.rgb;
}

// Materials and light

Paint groundPaint(vec3 p, vec3 normal) {
    float mottle = layeredNoise(p * 1.7, 3);
    vec3 rock = mix(vec3(0.16, 0.14, 0.13), vec3(0.34, 0.3, 0.26), mottle);
    vec3 grass = mix(vec3(0.05, 0.12, 0.02), vec3(0.2, 0.24, 0.06), mottle);
    vec3 sand = vec3(0.58, 0.5, 0.34) * (0.8 + 0.4 * mottle);
    vec3 albedo = mix(rock, grass, smoothstep(0.72, 0.86, normal.y + 0.1 * mottle));
    albedo = mix(sand, albedo, smoothstep(0.5, 1.4, p.y + mottle));
    float dry = smoothstep(0.0, 0.5, p.y);
    return Paint(albedo * mix(0.5, 1.0, dry), vec3(0.0), mix(0.25, 0.9, dry), 0.0);
}

Paint paintOf(int material, vec3 p, vec3 normal) {
    Paint paint = Paint(vec3(0.8), vec3(0.0), 0.7, 0.0);
    float grime = layeredNoise(p * vec3(4.0, 0.5, 4.0), 3);
    switch (material) {
    case GROUND:
        return groundPaint(p, normal);
    case TOWER:
        if (length(p.xz) < 2.0 && fract((p.y - TOWER_BASE.y) / 4.0) > 0.5) {
            paint.albedo = vec3(0.55, 0.04, 0.03);
        }
        paint.albedo *= 0.7 + 0.4 * grime;
        break;
    case IRON:
        paint.albedo = mix(vec3(0.25), vec3(0.3, 0.1, 0.03), step(0.55, grime));
        paint.metal = step(grime, 0.55);
        paint.roughness = 0.4;
        break;
    case LAMP:
        paint.glow = vec3(9.0, 7.0, 3.5);
        break;
    case TIMBER:
        paint.albedo = vec3(0.25, 0.16, 0.09) * (0.6 + 0.5 * noise(p * vec3(2.0, 30.0, 30.0)));
        break;
    default:
        paint.albedo = vec3(0.08, 0.2, 0.17) * (0.7 + 0.6 * grime);
        paint.roughness = 0.45;
    }
    return paint;
}

vec3 reflectance(vec3 f0, float cosine) {
    float m = saturate(1.0 - cosine);
    return mix(f0, vec3(1.0), m * m * m * m * m);
}

vec3 highlight(vec3 normal, vec3 view, vec3 f0, float roughness) {
    vec3 halfway = normalize(view + frame.sunDirection);
    float a2 = pow(roughness, 4.0);
    float nh = saturate(dot(normal, halfway));
    float vh = max(dot(view, halfway), 0.1);
    float d = nh * nh * (a2 - 1.0) + 1.0;
    return reflectance(f0, vh) * a2 / (4.0 * PI * d * d * vh * vh);
}

vec3 shade(Ray ray, Hit hit) {
    vec3 p = ray.origin + ray.direction * hit.distance;
    vec3 normal = sceneNormal(p, hit.distance);
    Paint paint = paintOf(hit.material, p, normal);
    vec3 f0 = mix(vec3(0.04), paint.albedo, paint.metal);
    vec3 diffuse = paint.albedo * (1.0 - paint.metal);

    float sun = saturate(dot(normal, frame.sunDirection));
    if (sun > 0.0) {
        sun *= softShadow(p + normal * 0.03, frame.sunDirection);
    }
    vec3 colour = SUN_COLOUR * sun * (diffuse + highlight(normal, -ray.direction, f0, paint.roughness));
    vec3 fill = mix(vec3(0.1, 0.12, 0.12), vec3(0.3, 0.42, 0.62), normal.y * 0.5 + 0.5) * diffuse;
    fill += clearSky(reflect(ray.direction, normal)) * reflectance(f0, dot(normal, -ray.direction))
        * (1.0 - paint.roughness);
    return colour + fill * openness(p, normal) + paint.glow;
}

// The sea

vec3 seaNormal(vec2 p, float range) {
    vec2 slope = vec2(0.0);
    vec2 heading = vec2(0.8, 0.6);
    float frequency = 0.35;
    float amplitude = frame.waveHeight;
    REPEAT(i, 9) {
        float angle = dot(heading, p) * frequency + frame.time * sqrt(9.81 * frequency);
        float crest = exp(sin(angle) - 1.0);
        slope += heading * amplitude * frequency * crest * cos(angle);
        p -= heading * crest * amplitude * 0.6;
        heading = turn(2.4) * heading;
        frequency *= 1.5;
        amplitude *= 0.62;
    }
    slope /= 1.0 + range * 0.02;
    return normalize(vec3(-slope.x, 1.0, -slope.y));
}

vec3 sea(Ray ray, float t, float jitter) {
    vec3 p = ray.origin + ray.direction * t;
    vec3 normal = seaNormal(p.xz, t);
    Ray mirrored = Ray(p, reflect(ray.direction, normal));
    mirrored.direction.y = abs(mirrored.direction.y);
    Hit seen = march(mirrored, 60.0);
    vec3 above = seen.material == SKY ? sky(mirrored, jitter) : shade(mirrored, seen);

    float depth = max(-terrainHeight(p.xz, 3), 0.0);
    vec3 bent = refract(ray.direction, normal, 1.0 / 1.33);
    vec3 absorbed = exp(-vec3(0.9, 0.25, 0.2) * depth / max(-bent.y, 0.2));
    vec3 below = mix(vec3(0.005, 0.04, 0.07), vec3(0.5, 0.45, 0.3), absorbed);

    vec3 colour = mix(below, above, reflectance(vec3(0.02), dot(normal, -ray.direction)));
    colour += SUN_COLOUR * highlight(normal, -ray.direction, vec3(0.02), 0.2) * softShadow(p, frame.sunDirection);
    float surf = sin(depth * 9.0 + frame.time * 1.5) * 0.15 + layeredNoise(vec3(p.xz * 2.5, frame.time * 0.3), 3);
    return mix(colour, vec3(0.9), smoothstep(0.45, 0.7, surf - depth * 0.5));
}

// Air and film

vec3 beam(Ray ray, float limit, float jitter) {
    vec3 lamp = TOWER_BASE + vec3(0.0, 9.9, 0.0);
    vec3 axis = vec3(cos(frame.time * 0.6), 0.0, sin(frame.time * 0.6));
    float stride = min(limit, 90.0) / 16.0;
    float sum = 0.0;
    REPEAT(i, 16) {
        vec3 offset = ray.origin + ray.direction * (float(i) + jitter) * stride - lamp;
        float inside = smoothstep(0.985, 0.998, abs(dot(normalize(offset), axis)));
        sum += inside * stride / (4.0 + dot(offset, offset));
    }
    return vec3(1.0, 0.8, 0.45) * sum * frame.fogDensity * 300.0;
}

vec3 fog(vec3 colour, Ray ray, float t) {
    const float thinning = 0.08;
    float rise = ray.direction.y * thinning;
    float path = abs(rise) < 1e-4 ? t : (1.0 - exp(-t * rise)) / rise;
    float amount = 1.0 - exp(-frame.fogDensity * exp(-ray.origin.y * thinning) * path);
    return mix(colour, clearSky(normalize(vec3(ray.direction.x, 0.05, ray.direction.z))), amount);
}

vec3 render(Ray ray, float jitter) {
    float toSea = ray.direction.y < 0.0 ? -ray.origin.y / ray.direction.y : 1e9;
    Hit hit = march(ray, min(toSea, FAR));
    float t = hit.distance;
    vec3 colour;
    if (hit.material != SKY && t < toSea) {
        colour = fog(shade(ray, hit), ray, t);
    } else if (ray.direction.y < 0.0) {
        t = toSea;
        colour = fog(sea(ray, t, jitter), ray, t);
    } else {
        colour = sky(ray, jitter);
    }
    return colour + beam(ray, t, jitter);
}

Ray cameraRay(vec2 pixel) {
    vec2 screen = (2.0 * pixel - frame.resolution) / frame.resolution.y;
    vec3 target = TOWER_BASE + vec3(0.0, 2.0, 0.0);
    vec3 eye = vec3(0.0, 0.0, 42.0);
    eye.zy = turn(clamp(frame.orbit.y, -0.1, 1.2)) * eye.zy;
    eye.xz = turn(frame.orbit.x) * eye.xz;
    vec3 forward = normalize(-eye);
    vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
    mat3 basis = mat3(right, cross(forward, right), forward);
    return Ray(target + eye, normalize(basis * vec3(screen, 2.2)));
}

vec3 encodeSrgb(vec3 linear) {
    vec3 curved = 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, linear * 12.92, lessThan(linear, vec3(0.0031308)));
}

vec3 film(vec3 colour, vec2 pixel) {
    vec2 fromCentre = pixel / frame.resolution - 0.5;
    colour *= 1.0 - 0.7 * dot(fromCentre, fromCentre);
    float brightness = dot(colour, vec3(0.2126, 0.7152, 0.0722));
    colour = mix(colour / (1.0 + brightness), 1.0 - exp(-colour), saturate(brightness * 0.5));
    float grain = random(ivec3(pixel, frame.time * 60.0)) - 0.5;
    return encodeSrgb(saturate(colour)) + grain / 255.0;
}

void main() {
    int samples = clamp(frame.samples, 1, 16);
    vec3 sum = vec3(0.0);
    REPEAT(i, samples) {
        vec2 offset = fract(float(i) * vec2(0.7548777, 0.5698403) + 0.5) - 0.5;
        float jitter = random(ivec3(gl_FragCoord.xy, i));
        sum += render(cameraRay(gl_FragCoord.xy + offset), jitter);
    }
    outColour = vec4(film(sum / float(samples), gl_FragCoord.xy), 1.0);
}
