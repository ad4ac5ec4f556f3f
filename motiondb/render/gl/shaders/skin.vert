// Morphs, then linear blend skinning. Each copy of a model has a run of `palette`: its tint, then
// three rows for each slot.
in vec3 place;
in vec3 normal;
in ivec4 slots;
in vec4 weights;
in vec4 colour;
in vec2 uv;

uniform sampler2D palette;
uniform int palette_run;
uniform mat4 seen_by;

invariant gl_Position;
out vec3 world_place;
out vec3 world_normal;
out vec2 texture_place;

uniform vec4 base_colour;
uniform vec2 finish;

#if defined(LIT) && !defined(SKIN)
// What changes slowly over a surface is worked out here, since there are fewer vertices than pixels.
out vec4 base_here;
out vec3 to_eye;
out vec3 ambient_here, mirrored_here;
out vec3 in_shadow_map;
flat out vec4 first_way, first_colour;
flat out vec3 finish_here;
#endif

#ifdef SKIN
// Light under skin is smooth, so it is worked out at the vertices, for flesh.frag.
in float spacing;  // to the vertex's neighbours
uniform sampler2DShadow shadows;

out vec3 halfway, under, sheen;
out vec2 gloss;
flat out vec3 first_colour;
#ifdef GHOST
out float opacity;
#endif
#ifdef WET
out vec4 in_chart;
#endif

// Red travels farthest in flesh: round the terminator, and into the edge of a shadow.
const vec3 WRAP = vec3(0.62, 0.3, 0.24), BLEED = vec3(0.6, 0.0, -0.1);
const vec3 GLOW = vec3(1.3, 1.08, 1.04);  // of the ambient light, which comes back out warmer
const float MIRROR = 0.028;               // what skin reflects head on
const float SPREAD = 0.0055;  // metres that light travels under skin, however small the lamp is

// A vertex can afford many taps. A blur as wide as the triangles leaves no trace of their shape.
float skin_lit(int light, float apart) {
    vec3 way = light_way[light].xyz;
    float texel = light_map[light].x / light_map[light].z;
    float soft = max(max(SPREAD, 1.5 * texel), apart);
    // The more the surface slants, the higher the disc must be lifted to clear it.
    float lift = texel + soft * (0.25 + 0.6 * length(cross(world_normal, way)));
    vec4 at = to_shadow[light] * vec4(world_place + world_normal * lift + way * (0.5 * soft), 1.0);
    return share_lit(shadows, light, at.xyz, soft / light_map[light].x, max(2 * TAPS, 12));
}

vec3 scattered(float facing, float lit) {
    vec3 bent = clamp(facing + WRAP, vec3(0.0), 2.0 * WRAP);
    return max(bent * bent * (0.25 / WRAP), facing) * (lit + lit * (1.0 - lit) * BLEED);
}

#ifdef FLUSHED
in vec3 regions_a, regions_b;  // how much the vertex belongs to each region of the face
uniform vec3 blush[2], pallor[2];
uniform float damp;

// Blood takes green and blue away. Dark skin has little of those, so there red is added as well.
vec3 flushed(vec3 albedo) {
    float red = min(dot(regions_a, blush[0]) + dot(regions_b, blush[1]), 1.0);
    float pale = min(dot(regions_a, pallor[0]) + dot(regions_b, pallor[1]), 1.0);
    pale = mix(pale, pallor[0].x, 0.45);  // blood leaves the whole face with the cheeks
    float grey = dot(albedo, vec3(0.3, 0.55, 0.15)), dark = 1.0 - smoothstep(0.03, 0.4, grey);
    albedo = mix(albedo, grey * vec3(1.14, 1.16, 1.1) * (1.0 + 0.45 * dark), (0.5 - 0.2 * dark) * pale);
    return albedo * mix(vec3(1.0), mix(vec3(1.03, 0.55, 0.68), vec3(1.65, 0.72, 0.95), dark), red);
}
#endif

void light_skin(vec3 albedo, float rough, float scale, float solid) {
    vec3 n = world_normal, view = normalize(eye.xyz - world_place), around = ambient_at(n);
    float film = 0.0, edge = pow(1.0 - clamp(dot(n, view), 0.0, 1.0), 2.0);
#ifdef FLUSHED
    albedo = flushed(albedo);
    film = damp * min(dot(regions_a, vec3(0.7, 0.0, 0.8)) + dot(regions_b, vec3(1.4, 0.5, 0.0)), 1.0);
#endif
    float oil = 1.0 + 0.8 * film, wide = pow(max(rough - 0.1 * film, 0.2), 4.0), first_lit = 0.0;
    under = around * GLOW;
    // What faces down mirrors the body, not the sky, or the jaw would have a pale line.
    float grazing = 0.22 * edge * edge * smoothstep(-0.6, -0.1, n.y);
    sheen = ambient_at(reflect(-view, n)) * (oil * (MIRROR + grazing));
    halfway = n, gloss = vec2(0.0, 1.0), first_colour = light_colour[0].rgb;
    for (int light = 0; light < LIGHTS; light++) {
        vec4 way = light_way[light];
        vec3 between = way.xyz + view;
        float lit = skin_lit(light, spacing * scale), facing = dot(n, way.xyz);
        float strength = oil * MIRROR * max(facing, 0.0) * lit * lit / max(dot(between, between), 0.2);
        vec2 own = vec2(strength, wide + 0.5 * way.w * way.w);  // a large lamp widens its highlight
        under += light_colour[light].rgb * scattered(facing, lit);
        if (light == 0) halfway = between, gloss = own, first_lit = lit;
        else sheen += light_colour[light].rgb * (own.x * skin_lobes(n, between, own.y));
    }
    under *= albedo;
#ifdef GHOST
    opacity = solid + (1.0 - solid) * solid * edge;
#endif
#ifdef WET
    // A glint has to be brighter to show on light skin.
    in_chart = vec4(charted(place), (0.5 + albedo.g) * vec2(0.11 + 0.64 * first_lit, 0.55 * around.g));
#endif
}
#endif

vec4 entry(sampler2D table, int number) {
    return texelFetch(table, ivec2(number % TABLE_WIDTH, number / TABLE_WIDTH), 0);
}

#ifdef MORPHS
uniform sampler2D morphs;
uniform int morph_count;
uniform vec2 morph_weights[MORPHS];  // a target's number, and its weight
uniform int vertex_count;
#endif

void main() {
    vec3 own_place = place, own_normal = normal;
#ifdef MORPHS
    for (int i = 0; i < morph_count; i++) {
        int at = 2 * (int(morph_weights[i].x) * vertex_count + gl_VertexID);
        own_place += morph_weights[i].y * entry(morphs, at).xyz;
        own_normal += morph_weights[i].y * entry(morphs, at + 1).xyz;
    }
#endif
    int first = gl_InstanceID * palette_run;
    mat3x4 rows = mat3x4(0.0);
    for (int i = 0; i < INFLUENCES; i++) {
        int at = first + 1 + 3 * slots[i];
        rows += weights[i] * mat3x4(entry(palette, at), entry(palette, at + 1), entry(palette, at + 2));
    }
    world_place = vec4(own_place, 1.0) * rows;
    gl_Position = seen_by * vec4(world_place, 1.0);
    texture_place = uv;
#ifndef DEPTH_ONLY
    // Cofactors keep a normal square to a surface that is stretched or mirrored.
    vec3 x = rows[0].xyz, y = rows[1].xyz, z = rows[2].xyz;
    vec3 turned = own_normal * mat3(cross(y, z), cross(z, x), cross(x, y));
    float largest = max(max(abs(turned.x), abs(turned.y)), max(abs(turned.z), 1e-36));
    world_normal = normalize(turned / largest + 1e-9) * (dot(x, cross(y, z)) < 0.0 ? -1.0 : 1.0);
#endif
#ifdef SKIN
    light_skin(base_colour.rgb * colour.rgb, finish.y, length(x), entry(palette, first).a);
#elif defined(LIT)
    vec4 tint = entry(palette, first);
    base_here = base_colour * colour;
#ifdef TINTED
    base_here.rgb *= tint.rgb;
#endif
    finish_here = vec3(finish, tint.a);
    to_eye = normalize(eye.xyz - world_place);
    ambient_here = ambient_at(world_normal);
    mirrored_here = ambient_at(reflect(-to_eye, world_normal));
    in_shadow_map = shadow_place(0, world_place, world_normal);
    first_way = light_way[0];
    first_colour = light_colour[0];
#endif
}
