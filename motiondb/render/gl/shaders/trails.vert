// A quad in the face's chart around each piece of a trail.
in vec3 start, end, normal;  // in head space
in vec2 measures;            // its radius and its wetness

uniform mat4x3 head;

out vec2 within_piece;  // in radii: along it from its middle, and across it
out vec3 at_rest;
flat out vec2 piece;          // half its length in radii, and its wetness
flat out vec3 halfway, sky;   // across, along and out of the trail: where it mirrors the light, and the sky
flat out vec3 to_light;

void main() {
    float radius = measures.x, half_length = 0.5 * distance(start, end) / radius;
    vec3 along = normalize(end - start + vec3(0.0, -1e-7, 0.0));
    vec3 across = normalize(cross(along, normal) + 1e-6);
    vec2 corner = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    within_piece = corner * vec2(half_length + 1.2, 1.2);
    at_rest = 0.5 * (start + end) + radius * (within_piece.x * along + within_piece.y * across);
    gl_Position = vec4(2.0 * charted(at_rest) - 1.0, 0.0, 1.0);
    piece = vec2(half_length, measures.y);

    mat3 axes = mat3(head) * mat3(across, along, normal) / length(head[0]);
    vec3 view = normalize(eye.xyz - head * vec4(start, 1.0));
    halfway = normalize(light_way[0].xyz + view + 1e-6) * axes;
    sky = normalize(vec3(0.0, 1.0, 0.0) - light_way[0].xyz * vec3(1.6, 0.6, 1.6) + 1.8 * view) * axes;
    to_light = light_way[0].xyz * axes;
}
