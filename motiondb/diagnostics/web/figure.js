// The figure: tapered capsules, shaded pixel by pixel with a depth buffer. It needs no WebGL.

// The trunk, the left and right leg, and the left and right arm.
const SKINS = [[150, 162, 180], [58, 142, 214], [243, 143, 62], [98, 168, 226], [247, 168, 100]];
const LIGHT = [-0.42, -0.62, 0.66]; // rightwards, downwards and towards the eye

// Paints `limbs` on a context of width by height. Each is [a, b, radius at a, radius at b, part],
// where a and b are [x, y, nearness], all in pixels.
function paintFigure(context, limbs, width, height) {
  const box = boxOf(limbs, width, height);
  if (!(box.width > 0 && box.height > 0)) return;
  const image = new ImageData(box.width, box.height);
  const depths = new Float32Array(box.width * box.height).fill(-Infinity);
  for (const limb of limbs) paintLimb(limb, box, image.data, depths);
  const sheet = new OffscreenCanvas(box.width, box.height);
  sheet.getContext("2d").putImageData(image, 0, 0);
  context.drawImage(sheet, box.left, box.top);
}

function boxOf(limbs, width, height) {
  const span = (axis, most) => {
    const edges = limbs.flatMap(([a, b, ra, rb]) => [
      a[axis] - ra, a[axis] + ra, b[axis] - rb, b[axis] + rb,
    ]);
    const low = Math.max(0, Math.floor(Math.min(...edges)) - 1);
    return [low, Math.min(most, Math.ceil(Math.max(...edges)) + 1) - low];
  };
  const [[left, across], [top, down]] = [span(0, width), span(1, height)];
  return { left, top, width: across, height: down };
}

function paintLimb(limb, box, pixels, depths) {
  const [a, b, ra, rb, part] = limb;
  const own = boxOf([limb], box.left + box.width, box.top + box.height);
  const [dx, dy, dz] = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
  const length = Math.max(Math.hypot(dx, dy), 1e-3);
  // A limb that points at the eye shows a ball further along it than the one under the pixel.
  const lean = (dz + rb - ra) / Math.hypot(length, dz + rb - ra);
  const skin = SKINS[part];
  for (let y = own.top; y < own.top + own.height; y++) {
    for (let x = own.left; x < own.left + own.width; x++) {
      const px = x + 0.5 - a[0], py = y + 0.5 - a[1];
      const along = (px * dx + py * dy) / length, aside = (px * dy - py * dx) / length;
      const below = ra + (rb - ra) * clamp(along / length, 0, 1);
      if (Math.abs(aside) > below + 1) continue;
      const rise = Math.sqrt(Math.max(below * below - aside * aside, 0));
      const share = clamp((along + rise * lean) / length, 0, 1);
      const radius = ra + (rb - ra) * share;
      const nx = (px - share * dx) / radius, ny = (py - share * dy) / radius;
      const out = Math.sqrt(nx * nx + ny * ny);
      const cover = Math.min((1 - out) * radius + 0.5, 1);
      if (cover <= 0) continue;
      const nz = Math.sqrt(Math.max(1 - out * out, 0));
      const depth = a[2] + share * dz + nz * radius;
      const at = (y - box.top) * box.width + x - box.left, old = pixels[4 * at + 3] / 255;
      const nearer = depth > depths[at];
      // Edges are partly covered, and are mixed with what lies behind them.
      const weight = nearer ? cover : cover * (1 - old), alpha = cover + old - cover * old;
      if (weight <= 0) continue;
      const lit = Math.max(nx * LIGHT[0] + ny * LIGHT[1] + nz * LIGHT[2], 0);
      const shade = 0.42 + 0.16 * nz + 0.5 * lit, gloss = 26 * lit ** 12;
      for (let channel = 0; channel < 3; channel++) {
        const was = pixels[4 * at + channel];
        pixels[4 * at + channel] = was + (skin[channel] * shade + gloss - was) * weight / alpha;
      }
      pixels[4 * at + 3] = 255 * alpha;
      if (nearer) depths[at] = depth;
    }
  }
}

function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
