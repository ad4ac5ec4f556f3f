// As `screen.vert`, for rectangles of the picture. A processor reads a uniform again for every few
// pixels, and an input for next to nothing, so all that is linear over the picture is found here.
in vec4 edges;

uniform vec3 floor_colour, horizon_colour, sky_colour;

out vec3 ray;
out vec2 share;
// Over the ray's fall, these are where it meets the floor: in metres, in tiles, and in the pool.
out vec2 in_metres, in_tiles, in_pool;
flat out vec3 floor_shown, horizon_shown, sky_change;

void main() {
    share = mix(edges.xy, edges.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1)) * picture.zw;
    vec2 corner = 2.0 * share - 1.0, reach;
    ray = rays[0].xyz + corner.x * rays[1].xyz + corner.y * rays[2].xyz;
    reach = ray.xz * eye.y;
    in_metres = reach - ray.y * eye.xz;
    in_tiles = reach * pool.w - ray.y * fract(eye.xz * pool.w);
    in_pool = (reach - ray.y * (eye.xz - pool.xy)) * pool.z;
    floor_shown = floor_colour;
    horizon_shown = horizon_colour;
    sky_change = 2.0 * (sky_colour - horizon_colour);
    gl_Position = vec4(corner, 0.0, 1.0);
}
