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

#ifdef LIT
// What changes slowly over a surface is worked out here, since there are fewer vertices than pixels.
uniform vec4 base_colour;
uniform vec2 finish;

out vec4 base_here;
out vec3 to_eye;
out vec3 ambient_here, mirrored_here;
out vec3 in_shadow_map;
flat out vec4 first_way, first_colour;
flat out vec3 finish_here;
#endif

#ifdef SKIN
in float spacing;  // to the vertex's neighbours
uniform sampler2DShadow shadows;
out vec3 lit_here;  // the share of each light that no shadow takes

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
#endif

#ifdef FLUSHED
in vec3 regions_a, regions_b;  // how much the vertex belongs to each region of the face
uniform vec3 blush[2], pallor[2];
uniform float damp;
out float damp_here;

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

#ifdef WET
out vec2 in_chart;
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
#ifdef LIT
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
#ifdef SKIN
    lit_here = vec3(1.0);
    for (int light = 0; light < LIGHTS; light++) lit_here[light] = skin_lit(light, spacing * length(x));
#endif
#ifdef FLUSHED
    base_here.rgb = flushed(base_here.rgb);
    damp_here = damp * min(dot(regions_a, vec3(0.7, 0.0, 0.8)) + dot(regions_b, vec3(1.4, 0.5, 0.0)), 1.0);
#endif
#ifdef WET
    in_chart = charted(place);
#endif
}
