"use strict";
const element = (id) => document.getElementById(id);
const film = JSON.parse(element("film").textContent);
const frames = JSON.parse(element("frames").textContent);
const last = frames.length - 1;
const canvas = element("figure"), slider = element("slider");
const image = new ImageData(canvas.width, canvas.height);
const pixels = new Uint32Array(image.data.buffer);
const palette = new Uint32Array(256);
new Uint8Array(palette.buffer).set(film.palette.flatMap((level, i) => (i % 3 === 2 ? [level, 255] : [level])));

let wanted = 0, painted = -1, isPainting = false;
let playback = null; // the pending animation frame, while the run plays

async function inflated(base64) {
  const letters = atob(base64), bytes = new Uint8Array(letters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = letters.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

// The layout of a patch is described beside `encode`, in mcgui/gui/export/patches.py.
function apply(patch) {
  const number = (at, gap) =>
    patch[at] | (patch[at + gap] << 8) | (patch[at + 2 * gap] << 16) | (patch[at + 3 * gap] << 24);
  const count = number(0, 1);
  let from = 4 + 4 * count, to = 0;
  for (let i = 0; i < count; i += 2) {
    to += number(4 + i, count);
    for (const end = to + number(5 + i, count); to < end; to++) pixels[to] = palette[patch[from++]];
  }
}

// Patches only go forward, so going back starts again from the first, which is a whole picture.
async function paint() {
  isPainting = true;
  while (painted !== wanted) {
    painted = painted > wanted ? 0 : painted + 1;
    apply((frames[painted].inflated ??= await inflated(frames[painted].patch)));
  }
  isPainting = false;
  canvas.getContext("2d").putImageData(image, 0, 0);
  element("narration").textContent = frames[painted].narration;
  element("progress").textContent = frames[painted].progress;
  slider.setAttribute("aria-valuetext", frames[painted].progress);
}

function show(index) {
  slider.value = wanted = Math.max(0, Math.min(index, last));
  if (isPainting || painted === wanted) return;
  paint().catch(() => {
    element("narration").textContent = "This browser is too old to show the run, or the file is damaged.";
  });
}

function pause() {
  cancelAnimationFrame(playback);
  playback = null;
  element("play").textContent = "Play";
}

function play() {
  if (wanted === last) show(0);
  const length = 1000 * film.seconds, began = performance.now() - frames[wanted].start * length;
  const tick = () => {
    let index = wanted;
    while (index < last && frames[index + 1].start * length <= performance.now() - began) index++;
    show(index);
    if (index === last) pause();
    else playback = requestAnimationFrame(tick);
  };
  element("play").textContent = "Pause";
  tick();
}

function seek(index) {
  pause();
  show(index);
}

const toggle = () => (playback === null ? play() : pause());
const back = () => seek(wanted - 1), step = () => seek(wanted + 1);
const keys = { " ": toggle, ArrowLeft: back, ArrowRight: step, Home: () => seek(0), End: () => seek(last) };

element("play").onclick = canvas.onclick = toggle;
element("back").onclick = back;
element("step").onclick = step;
slider.oninput = () => seek(slider.valueAsNumber);
document.onkeydown = (event) => {
  if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key]();
};
// Or Space would also press the button that was last clicked.
document.onkeyup = (event) => void (event.key === " " && event.preventDefault());

slider.max = last;
// The slider must not move under the pointer as the words beside it grow.
element("progress").style.width = `${Math.max(...frames.map((frame) => frame.progress.length))}ch`;
show(0);
