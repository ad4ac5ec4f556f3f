// Water over skin: a dark rim, the light that it gathers on its far side, and what it mirrors.
in vec2 on_disc;
flat in mat3 to_normal;
flat in vec3 skin_normal, view;
flat in vec4 height;
flat in vec3 lit;
flat in float tail;

uniform vec3 albedo;

out vec4 result;

void main() {
    float behind = clamp(-on_disc.x / tail, 0.0, 1.0), narrow = 1.0 - 0.3 * (tail - 1.0) * behind;
    vec2 at = vec2(on_disc.x / (on_disc.x < 0.0 ? tail : 1.0), on_disc.y / narrow);
    float reach = length(at), pixel = min(length(fwidth(on_disc)) * 0.6, 2.0);
    vec3 ball = vec3(at, sqrt(max(1.0 - reach * reach, 0.0)));
    float cover = clamp((1.0 - reach) / pixel + 0.5, 0.0, 1.0) * min(1.0, 1.0 / pixel);
    cover *= smoothstep(-0.15, 0.1, dot(height, vec4(ball, 1.0)));
    cover *= 1.0 - min(tail - 1.0, 1.0) * smoothstep(0.35, 1.0, behind);  // into its trail

    vec3 n = normalize(to_normal * ball), mirrored = reflect(-view, n);
    vec3 outwards = n - view * dot(n, view);
    float rim = smoothstep(0.45, 1.0, reach), dark = 0.03 + 0.2 * rim;
    vec3 around = ambient_at(skin_normal), gathered = around * 0.25 * smoothstep(0.1, 0.8, -outwards.y);
    vec3 shine = ambient_at(mirrored) * (0.02 + 0.35 * rim * smoothstep(0.0, 0.6, mirrored.y) + 0.3 * height.w);
    // The sky's own glint keeps a drop in sight where no lamp reaches.
    shine += around * (0.9 * smoothstep(0.9 - 0.1 * pixel, 1.0, dot(n, normalize(view + vec3(0.0, 0.7, 0.0)))));
    for (int light = 0; light < LIGHTS; light++) {
        vec3 way = light_way[light].xyz, colour = light_colour[light].rgb * (0.15 + 0.85 * lit[light]);
        float towards = dot(outwards, way), sharp = 1.0 / (0.012 + 0.25 * pixel * pixel);
        gathered += colour * smoothstep(0.05, 0.6, -towards) * (1.0 - 0.6 * rim);
        dark += (light == 0 ? 0.2 : 0.0) * smoothstep(0.0, 0.7, towards);
        // A glint is never smaller than a pixel, so it does not flicker.
        float off = 1.0 - dot(n, normalize(way + view + 1e-6));
        shine += colour * (exp(-off * sharp) * min(0.045 * sharp, 3.0));
    }
    // The layer holds the square root of the light, so this is what adds these to lit skin.
    vec3 under = albedo * (around + 0.4 * light_colour[0].rgb * lit[0]) * (1.0 - dark) * (1.0 - dark);
    vec3 added = sqrt(under + 0.75 * albedo * gathered + (0.5 + albedo.g) * shine) - sqrt(under);
    result = vec4(added, dark) * cover;
}
