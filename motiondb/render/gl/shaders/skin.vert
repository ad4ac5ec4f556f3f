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
}
