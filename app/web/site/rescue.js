// Guards unsaved work: against leaving the page, and against a trap, which ends the module.
//
// After a trap the module's locks and memory cannot be trusted, so the way on is to load it afresh.

import { download } from './files.js';

const CARRIED = 'cfgscope.rescued';
const PASTED = 'pasted.ll';

// Texts by file name. The module keeps them up to date.
const copies = new Map();
// What came through the last restart. The module takes it for a file, but no disk has it yet.
let carried;
let mustAsk = false;
let panic;
let hasFailed = false;

export function note_panic(message) {
  panic ??= message;
}

export function keep_copy(name, text) {
  if (hasFailed) return;
  if (text === undefined) copies.delete(name);
  else copies.set(name, text);
}

export function ask_before_leaving(must) {
  if (!hasFailed) mustAsk = must;
}

export function watch(canvas, haltJobs) {
  const fail = (reason, details) => {
    if (hasFailed) return;
    hasFailed = true;
    haltJobs();
    canvas.remove();
    showFault(reason, details);
  };
  const failOn = error => error && fail(explain(error), panic ?? String(error));
  addEventListener('error', event => failOn(event.error));
  addEventListener('unhandledrejection', event => failOn(event.reason));
  canvas.addEventListener('webglcontextlost', () => fail('The browser took away its graphics.', ''));

  addEventListener('paste', event => {
    if (document.activeElement === canvas) keep_copy(PASTED, event.clipboardData.getData('text'));
  }, { capture: true });
  addEventListener('download', ({ detail: name }) => {
    if (/\.(ll|ron)$/.test(name) && !hasFailed) carried = undefined;
  });
  addEventListener('beforeunload', event => {
    if (mustAsk || carried) event.preventDefault();
  });
}

// The file that the user chose to reopen, once.
export function takeCarried() {
  try {
    carried = JSON.parse(sessionStorage.getItem(CARRIED));
    sessionStorage.removeItem(CARRIED);
  } catch {
    return null;
  }
  return carried && new File([carried.text], carried.name);
}

// Rust aborts with no panic when it gets no more memory.
function explain(error) {
  return !panic && /unreachable|out of memory|allocation failed/i.test(error.message)
    ? 'It ran out of the memory that the browser gives a page. The desktop app can use more.'
    : 'It hit a fault of its own, not one in your IR. Please report it, with your input.';
}

function showFault(reason, details) {
  const element = selector => document.querySelector(selector);
  if (carried && !copies.has(carried.name)) copies.set(carried.name, carried.text);
  carried = undefined;
  // Pasted text came from somewhere else, so leaving it behind needs no question.
  const atRisk = new Set([...copies.keys()].filter(name => name !== PASTED));
  const secure = name => {
    atRisk.delete(name);
    mustAsk = atRisk.size > 0;
  };
  secure(PASTED);
  const restart = () => location.replace(location.origin + location.pathname);

  for (const [name, text] of copies) {
    const label = Object.assign(document.createElement('span'), { textContent: name });
    const save = button('Download', () => {
      download(name, text);
      secure(name);
    });
    const reopen = button('Reopen', () => {
      try {
        sessionStorage.setItem(CARRIED, JSON.stringify({ name, text }));
      } catch {
        return reopen.replaceWith('The browser cannot carry it over. Download it, and open that.');
      }
      secure(name);
      restart();
    });
    element('#rescued ul').appendChild(document.createElement('li')).append(label, reopen, save);
  }
  element('#reason').textContent = reason;
  element('#details').textContent = details;
  element('#rescued').hidden = copies.size === 0;
  element('#restart').onclick = restart;
  element('#fault').hidden = false;
}

function button(textContent, onclick) {
  return Object.assign(document.createElement('button'), { textContent, onclick });
}
