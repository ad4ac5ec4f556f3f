// What every program knows of the frame. `uniforms.py` fills it in the same order.
layout(std140) uniform Frame {
    mat4 to_clip;
    mat4 to_shadow[3];     // into each light's map: 0 to 1 across it, and 0 to 1 in depth
    vec4 eye;              // w: the near plane
    vec4 rays[3];          // through the middle, and what the right and bottom edges add
    vec4 light_way[3];     // w: the tangent of its radius
    vec4 light_colour[3];  // irradiance over pi; w: the blur of shadows on bodies, in its map
    vec4 light_map[3];     // its map's width and depth in metres, and its side and widest blur in texels
    vec4 ambient[9];       // irradiance over pi, as factors of the polynomial below
    vec4 body_rect;        // pixels: left, top, right, bottom
    vec4 picture;          // its width and height, and their inverses
    vec4 pool;             // the floor's lit middle x and z, 1 / its radius, tiles a metre
    vec4 focus;            // metres; the blur's radius in pixels at infinity, and at most
};

const float FINEST_TILES = 0.4;  // to a pixel, where the floor's lines have faded out

vec3 ambient_at(vec3 n) {
    vec3 sum = ambient[0].rgb + n.y * (ambient[1].rgb + n.x * ambient[4].rgb + n.z * ambient[5].rgb)
        + n.z * (ambient[2].rgb + n.x * ambient[7].rgb) + n.x * ambient[3].rgb
        + (3.0 * n.z * n.z - 1.0) * ambient[6].rgb + (n.x * n.x - n.y * n.y) * ambient[8].rgb;
    return max(sum, 0.0);
}

// Where a surface is looked up in a light's map. A little way off it, it does not shade itself.
vec3 shadow_place(int light, vec3 place, vec3 n) {
    float texel = light_map[light].x / light_map[light].z;
    float soft = light_colour[light].w * light_map[light].x;
    return (to_shadow[light] * vec4(place + n * (texel + soft) + light_way[light].xyz * soft, 1.0)).xyz;
}

// sRGB to within a fifth of a step of 8 bits. On a processor, pow would double a frame's time.
vec3 encoded(vec3 c) {
    vec3 s = sqrt(c = clamp(c, 0.0, 1.0));
    vec3 curve = -0.038323
        + s * (1.48291 + s * (-1.201528 + s * (1.558409 + s * (-1.138398 + s * 0.337029))));
    return mix(curve, 12.92 * c, lessThan(c, vec3(0.0031308)));
}

vec3 decoded(vec3 c) {
    vec3 curve = 0.000954
        + c * (0.031805 + c * (0.526218 + c * (0.648249 + c * (-0.285882 + c * 0.078809))));
    return mix(curve, c / 12.92, lessThan(c, vec3(0.04045)));
}

// Highlights roll off towards white, and all below the knee is left as it is.
vec3 toned(vec3 c) {
    const float knee = 0.7;
    vec3 over = max(c - knee, 0.0);
    return min(c, knee) + over / (1.0 + over / (1.0 - knee));
}

bool within(vec4 rect, vec2 pixel) {
    return all(greaterThan(pixel, rect.xy)) && all(lessThan(pixel, rect.zw));
}

float metres_ahead(float depth) {
    return eye.w / max(1.0 - depth, 1e-7);
}

// Points that fill a disc evenly for any count.
vec2 spiral(float number, float count) {
    float angle = 2.3999632 * number;
    return sqrt((number + 0.5) / count) * vec2(cos(angle), sin(angle));
}

// GGX twice, as measured skin has a broad lobe and a tighter one. `wide` is roughness to the fourth.
float skin_lobes(vec3 n, vec3 halfway, float wide) {
    float along = dot(n, halfway), aligned = along * along / (dot(n, n) * dot(halfway, halfway) + 1e-9);
    vec2 widths = wide * vec2(1.0, 0.27), below = min(aligned, 1.0) * (widths - 1.0) + 1.0;
    return dot(vec2(0.85, 0.3), widths / (below * below));
}

// A place in head space, in the chart of a face's trails. Being stereographic, it keeps shapes.
vec2 charted(vec3 place) {
    vec3 way = place - vec3(0.0, -0.02, -0.065);
    return 0.5 + 0.45 * way.xy / max(length(way) + way.z, 0.01);
}

#ifdef LIGHTS
// How much of a light reaches a disc of radius `soft` around a place in its map.
float share_lit(sampler2DShadow maps, int light, vec3 at, float soft, int taps) {
    float sum = 0.0, real = 0.0;
    for (int tap = 0; tap < taps; tap++) {
        vec2 own = clamp(at.xy + spiral(tap, taps) * (taps > 1 ? soft : 0.0), 0.002, 0.998);
        own.x = (own.x + light) / LIGHTS;
#ifdef STAND_INS
        real += texture(maps, vec3(own.x, 0.5 * own.y + 0.5, at.z));
        own.y *= 0.5;
#else
        real += 1.0;
#endif
        sum += texture(maps, vec3(own, at.z));
    }
    return sum * real / (taps * taps);
}
#endif
