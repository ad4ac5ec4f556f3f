// A quad that faces the eye for each drop. In its own axes a drop is a ball of radius 1, with a tail.
in vec3 place, normal, way;  // in head space
in vec3 measures;            // its radius, its stretch, and how far it hangs

uniform mat4x3 head;
uniform mat4 seen_by;
uniform sampler2DShadow shadows;

out vec2 on_disc;              // x is the way that it runs
flat out mat3 to_normal;       // from a place on the ball, as the eye sees it
flat out vec3 skin_normal, view;
flat out vec4 height;          // of such a place above the skin, as a plane
flat out vec3 lit;             // the share of each light that no shadow takes
flat out float tail;

const float LOW = 0.7;  // a lying drop's height over its radius

void main() {
    float scale = length(head[0]), radius = measures.x * scale, hanging = measures.z;
    vec3 n = mat3(head) * normal / scale, along = mat3(head) * way / scale;
    vec3 across = normalize(cross(n, along) + 1e-5 * n.yzx);
    mat3 axes = mat3(cross(across, n), across, n);
    vec3 radii = mix(vec3(1.08, 1.0, LOW), vec3(0.74, 0.74, 0.95), hanging);
    vec3 middle = head * vec4(place, 1.0) + n * (radius * 0.9 * hanging * hanging);
    view = normalize(eye.xyz - middle);
    vec3 z = normalize(view * axes / radii), y = normalize(cross(z, vec3(1.0, 1e-4, 0.0))), x = cross(y, z);
    mat3 seen = mat3(x, y, z);

    tail = 1.0 + (measures.y - 1.0) * x.x;
    on_disc = 1.25 * vec2((gl_VertexID & 1) == 0 ? -tail : 1.0, 2 * (gl_VertexID >> 1) - 1);
    vec3 corner = middle + axes * (radius * radii * (seen * vec3(on_disc, 0.0)));
    // Brought towards the eye, it clears the skin that it lies on.
    corner += normalize(eye.xyz - corner) * (1.5 * radius + 0.001 * scale);
    gl_Position = seen_by * vec4(corner, 1.0);

    to_normal = axes * mat3(x / radii, y / radii, z / radii);
    height = vec4(x.z, y.z, z.z, 1.3 * hanging * hanging);
    skin_normal = n;
    lit = vec3(1.0);
    for (int light = 0; light < LIGHTS; light++) {
        vec3 at = shadow_place(light, middle, n);
        lit[light] = share_lit(shadows, light, at, light_colour[light].w, 4);
    }
}
