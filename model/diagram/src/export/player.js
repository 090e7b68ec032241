const find = (selector) => document.querySelector(selector);
const [svg, main, slider] = ["main svg", "main", "#slider"].map(find);
const steps = [...document.querySelectorAll("section")];
const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
let step = Math.max(0, steps.findIndex((section) => !section.hidden)), motion = 0, player = 0;

function go(wanted) {
  const from = step;
  step = Math.max(0, Math.min(steps.length - 1, wanted));
  steps.forEach((section, index) => (section.hidden = index !== step));
  slider.value = step;
  follow();
  clearInterval(motion);
  const rest = step * (HOLD + MOVE) + HOLD / 2;
  if (isCalm || Math.abs(step - from) !== 1) return svg.setCurrentTime(rest);
  const start = Math.min(from, step) * (HOLD + MOVE) + HOLD, began = performance.now();
  motion = setInterval(() => {
    const passed = (performance.now() - began) / 1000;
    if (passed >= MOVE) clearInterval(motion);
    svg.setCurrentTime(passed >= MOVE ? rest : start + (step > from ? passed : MOVE - passed));
  }, 16);
}

function follow() {
  const { x, y } = steps[step]?.dataset ?? {};
  if (y === undefined) return;
  const left = (main.scrollWidth - main.clientWidth) / 2 + Number(x);
  main.scrollTo({ left, top: y - main.clientHeight / 2, behavior: isCalm ? "auto" : "smooth" });
}

function pause() {
  clearInterval(player);
  player = 0;
  find("#play").textContent = "Play";
}

function play() {
  if (player) return pause();
  go(step === steps.length - 1 ? 0 : step + 1);
  player = setInterval(() => (step === steps.length - 1 ? pause() : go(step + 1)), (HOLD + MOVE) * 1000);
  find("#play").textContent = "Pause";
}

function fit() {
  find("#fit").textContent = main.classList.toggle("fit") ? "Zoom" : "Fit";
  follow();
}

const jump = (to) => () => (pause(), go(to()));
const [back, forward] = [jump(() => step - 1), jump(() => step + 1)];
const keys = {
  ArrowLeft: back, PageUp: back, ArrowRight: forward, PageDown: forward,
  Home: jump(() => 0), End: jump(() => steps.length - 1), " ": play, f: fit, F: fit,
};
addEventListener("keydown", (event) => {
  if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
});
Object.entries({ back, forward, play, fit }).forEach(([id, action]) => (find("#" + id).onclick = action));
slider.max = steps.length - 1;
slider.oninput = jump(() => Number(slider.value));
// A picture that would be too small to read starts at full size.
if (svg.getBoundingClientRect().height < svg.height.baseVal.value / 2) fit();
svg.pauseAnimations();
go(step);
