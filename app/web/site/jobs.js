// Runs the window's jobs on the page's one thread, since threads need headers that a static host does not send.
//
// Where the browser can suspend WebAssembly (JSPI), jobs take short turns, and the window goes on.
// Elsewhere each runs to its end, and a long one asks now and then whether to go on.

const canSuspend = 'Suspending' in WebAssembly;
const [SHORTEST_TURN_MS, LONGEST_TURN_MS] = canSuspend ? [30, 200] : [4000, 8000];

let wasm, runJob, stackBase;
let unstarted = 0;
// A function for each suspended job, which resumes it.
const suspended = [];
// From when a turn is asked for until it ends.
let isBusy = false;
let askedAt;
let deadline = Infinity;

// Unlike a timer, a message is not delayed, even in a hidden tab.
const turns = new MessageChannel();
turns.port1.onmessage = takeTurn;

export function start(exports) {
  wasm = exports;
  stackBase = wasm.__stack_pointer.value;
  runJob = canSuspend ? WebAssembly.promising(wasm.run_job) : async () => wasm.run_job();
}

export function halt() {
  turns.port1.close();
}

export function milliseconds() {
  return performance.now();
}

export function schedule_job() {
  unstarted += 1;
  askForTurn();
}

export function is_turn_over() {
  return performance.now() > deadline;
}

export const await_turn = canSuspend ? new WebAssembly.Suspending(suspend) : askWhetherToStop;

function askForTurn() {
  if (!isBusy && unstarted + suspended.length > 0) {
    isBusy = true;
    askedAt = performance.now();
    turns.port2.postMessage(null);
  }
}

// New jobs go first: most are quick, and the user is waiting for them.
function takeTurn() {
  // Where frames are slow, jobs get as long as the window took.
  const now = performance.now();
  deadline = now + Math.min(Math.max(now - askedAt, SHORTEST_TURN_MS), LONGEST_TURN_MS);
  if (unstarted > 0) {
    unstarted -= 1;
    // A trap is left unhandled, for `rescue.js` to see.
    runJob().then(endTurn);
  } else {
    suspended.shift()();
  }
}

function endTurn() {
  deadline = Infinity;
  isBusy = false;
  askForTurn();
}

// The browser keeps a job's calls, but not the stack that Rust has in memory. Others need that
// meanwhile, so the job's part is copied out, and later put back at the same addresses.
async function suspend() {
  const top = wasm.__stack_pointer.value;
  const stack = () => new Uint8Array(wasm.memory.buffer, top, stackBase - top);
  const copy = stack().slice();
  wasm.__stack_pointer.value = stackBase;
  await new Promise(resume => {
    suspended.push(resume);
    endTurn();
  });
  stack().set(copy);
  wasm.__stack_pointer.value = top;
  return false;
}

function askWhetherToStop(steps) {
  if (steps < 0) return false;
  const done = steps > 0 ? `, and has done ${steps} steps` : '';
  const goesOn = confirm(`cfgscope is still working${done}. Go on?`);
  deadline = goesOn ? performance.now() + LONGEST_TURN_MS : Infinity;
  return !goesOn;
}
