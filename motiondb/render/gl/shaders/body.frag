// glTF's metallic and rough surface, under the lights and the ambient term.
// The result is the square root of the light, times its alpha.
in vec3 world_place;
in vec3 world_normal;
in vec2 texture_place;
in vec4 base_here;
in vec3 to_eye;
in vec3 ambient_here, mirrored_here;
in vec3 in_shadow_map;  // these four are of the first light
flat in vec4 first_way, first_colour;
flat in vec3 finish_here;  // metallic, roughness and opacity

uniform vec3 glow;
uniform float cutoff;
uniform sampler2D colour_map, surface_map, normal_map, glow_map;
uniform mat3x2 colour_matrix, surface_matrix, normal_matrix, glow_matrix;
uniform sampler2DShadow shadows;

out vec4 result;

#ifdef NORMAL_MAP
// The tangents come from how the place and the texture's coordinates change over the screen.
vec3 bumped(vec3 n) {
    vec2 uv = normal_matrix * vec3(texture_place, 1.0), du = dFdx(uv), dv = dFdy(uv);
    vec3 across = dFdx(world_place), down = dFdy(world_place);
    float way = du.x * dv.y - du.y * dv.x < 0.0 ? -1.0 : 1.0;
    vec3 t = way * (dv.y * across - du.y * down), b = way * (dv.x * across - du.x * down);
    t -= n * dot(n, t);
    b -= n * dot(n, b);
    vec3 bump = 2.0 * texture(normal_map, uv).xyz - 1.0;
    t *= inversesqrt(max(dot(t, t), 1e-36));
    b *= inversesqrt(max(dot(b, b), 1e-36));
    return normalize(bump.x * t + bump.y * b + max(bump.z, 0.01) * n);
}
#endif

void main() {
    vec4 base = base_here;
    vec2 own = finish_here.xy;
#ifdef COLOUR_MAP
    base *= texture(colour_map, colour_matrix * vec3(texture_place, 1.0));
#endif
#ifdef SURFACE_MAP
    own *= texture(surface_map, surface_matrix * vec3(texture_place, 1.0)).bg;
#endif
    vec3 plain = normalize(world_normal), view = to_eye;
#ifdef TWO_SIDED
    plain *= gl_FrontFacing ? 1.0 : -1.0;
#endif
    vec3 n = plain;
#ifdef NORMAL_MAP
    n = bumped(plain);
#endif
#ifdef CUTOFF
    if (base.a < cutoff) discard;
#endif
#ifdef EACH_PIXEL
    view = normalize(eye.xyz - world_place);
    vec3 around = ambient_at(n), mirrored = ambient_at(reflect(-view, n));
#else
    vec3 around = max(ambient_here, 0.0), mirrored = max(mirrored_here, 0.0);
#endif
    float rough = max(own.y, 0.12), edge = 1.0 - clamp(dot(n, view), 0.0, 1.0);
    edge *= edge;
    vec3 diffuse = base.rgb * (1.0 - own.x), mirror = mix(vec3(0.04), base.rgb, own.x);
    vec3 sum = diffuse * around + mix(mirror, max(vec3(1.0 - rough), mirror), edge * edge) * mirrored;
    for (int light = 0; light < LIGHTS; light++) {
        vec4 way = light == 0 ? first_way : light_way[light];
        vec4 colour = light == 0 ? first_colour : light_colour[light];
        vec3 between = way.xyz + view, at = shadow_place(light, world_place, plain);
#ifndef EACH_PIXEL
        if (light == 0) at = in_shadow_map;
#endif
        // GGX with Kelemen's visibility. A large light widens the highlight.
        float wide = rough * rough * rough * rough + 0.25 * way.w * way.w;
        float along = dot(n, between), both = max(dot(between, between), 0.05);
        float lobe = min(along * along / both, 1.0) * (wide - 1.0) + 1.0;
        vec3 bounced = diffuse + mirror * (wide / (lobe * lobe * both));
        float reached = share_lit(shadows, light, at, colour.w, TAPS);
        sum += bounced * colour.rgb * (max(dot(n, way.xyz), 0.0) * reached);
    }
#ifdef GLOW_MAP
    sum += glow * texture(glow_map, glow_matrix * vec3(texture_place, 1.0)).rgb;
#elif defined(GLOWING)
    sum += glow;
#endif
#ifdef UNLIT
    sum = base.rgb;
#else
    sum = toned(sum);
#endif
    float alpha = 1.0;
#ifdef GHOST
    alpha = finish_here.z;
    alpha += (1.0 - alpha) * alpha * edge;  // a firmer outline keeps a faint body readable
#endif
#ifdef BLENDED
    alpha *= base.a;
#endif
    result = vec4(sqrt(max(sum, 0.0)) * alpha, alpha);
}
