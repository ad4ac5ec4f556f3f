// Validates and plays files as a web page would. Usage: node web_tools.mjs NODE_MODULES < JOBS
// A job is {file, times, replacing}. `times` holds a list of seconds for each clip to be played.
// With `staged`, the morphs and cameras of the one clip are told too.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

const from = (file) => import(pathToFileURL(join(process.argv[2], file)));
const THREE = await from("three/build/three.module.js");
const { BVHLoader } = await from("three/examples/jsm/loaders/BVHLoader.js");
const { GLTFLoader } = await from("three/examples/jsm/loaders/GLTFLoader.js");
const validator = (await from("gltf-validator/index.js")).default;

const VERTICES_PER_MESH = 100;
let complaints;
console.warn = console.error = (...words) => complaints.push(words.join(" "));

// Each mesh's morph weights and each camera's view, by name.
function staging(root) {
  const [weights, cameras] = [{}, {}];
  root.traverse((one) => {
    for (const [name, at] of Object.entries(one.morphTargetDictionary ?? {})) {
      (weights[one.name] ??= {})[name] = one.morphTargetInfluences[at];
    }
    if (one.isCamera) {
      const { fov, aspect, matrixWorld, userData } = one;
      cameras[userData.name] = { ...userData, fov, aspect, matrix: matrixWorld.toArray() };
    }
  });
  return { weights, cameras };
}

function pose(root, nodes, staged) {
  root.updateMatrixWorld(true);
  const point = new THREE.Vector3();
  const [vertices, stored] = [[], []];
  root.traverse((mesh) => {
    if (!mesh.isMesh) return;
    if (!staged) mesh.morphTargetInfluences?.fill(0);
    const places = mesh.geometry.attributes.position;
    for (let at = 0; at < places.count; at += Math.ceil(places.count / VERTICES_PER_MESH)) {
      vertices.push(mesh.localToWorld(mesh.getVertexPosition(at, point)).toArray());
      stored.push(point.fromBufferAttribute(places, at).toArray());
    }
  });
  const places = nodes.map((node) => node.getWorldPosition(point).toArray());
  return { nodes: places, vertices, stored, ...(staged && staging(root)) };
}

function play(root, nodes, clip, times, staged) {
  const mixer = new THREE.AnimationMixer(root);
  // A clip that loops shows its first frame at the time of its last.
  const action = mixer.clipAction(clip).setLoop(THREE.LoopOnce);
  action.clampWhenFinished = true;
  const poses = times.map((time) => {
    action.reset().play();
    mixer.setTime(time);
    return pose(root, nodes, staged);
  });
  mixer.stopAllAction();
  const all = (key) => poses.map((one) => one[key]);
  const keys = ["nodes", "vertices", ...(staged ? ["weights", "cameras"] : [])];
  const seen = Object.fromEntries(keys.map((key) => [key, all(key)]));
  return { name: clip.name, seconds: clip.duration, ...seen };
}

// BVHLoader adds a position channel to the joint's offset. For the joints in `replacing`, undo that.
function bvh({ file, times, replacing }) {
  const { skeleton, clip } = new BVHLoader().parse(readFileSync(file, "utf8"));
  const joints = skeleton.bones.filter((bone) => bone.name !== "ENDSITE");
  for (const joint of replacing) {
    const { values } = clip.tracks[2 * joint];
    values.forEach((value, at) => (values[at] = value - joints[joint].position.getComponent(at % 3)));
  }
  return { clips: [play(skeleton.bones[0], joints, clip, times[0])] };
}

async function gltf({ file, times, staged }) {
  const data = new Uint8Array(readFileSync(file));
  const { issues } = await validator.validateBytes(data, {
    maxIssues: 0,
    externalResourceFunction: async (uri) =>
      new Uint8Array(readFileSync(join(dirname(file), decodeURIComponent(uri)))),
  });
  const faults = issues.messages.filter((issue) => issue.severity < 2);
  if (!file.endsWith(".glb")) return { faults };
  // Decoding an image takes a browser.
  const blank = () => ({ name: "blank", loadTexture: async () => new THREE.Texture() });
  const loaded = await new GLTFLoader().register(blank).parseAsync(data.buffer, "");
  const nodes = await loaded.parser.getDependencies("node");
  const rest = pose(loaded.scene, nodes, staged);
  let all = loaded.animations;
  if (times.length === 1 && all.length > 1) {
    // An older converter's animation for each joint, to be played at once.
    all = [new THREE.AnimationClip("all", -1, all.flatMap((clip) => clip.tracks))];
  }
  const clips = times.map((own, clip) => play(loaded.scene, nodes, all[clip], own, staged));
  return { faults, rest, clips };
}

const results = [];
for (const job of JSON.parse(readFileSync(0, "utf8"))) {
  complaints = [];
  try {
    results.push({ ...(await (job.file.endsWith(".bvh") ? bvh : gltf)(job)), complaints });
  } catch (error) {
    results.push({ complaints: [...complaints, String(error)] });
  }
}
process.stdout.write(JSON.stringify(results));
