// Loads the module, starts the window, and hands it what comes from outside the canvas.

import init, { Window } from './cfgscope.js';
import * as files from './files.js';
import * as jobs from './jobs.js';
import * as rescue from './rescue.js';

const canvas = document.querySelector('canvas');
const loading = document.querySelector('#loading');
const status = loading.querySelector('p');

export let app;

try {
  status.textContent = 'Loading…';
  jobs.start(await init({ module_or_path: await loadModule() }));
  // egui smooths its own edges. eframe gets this context, and would ask for a slower one.
  canvas.getContext('webgl2', { antialias: false });
  app = await Window.start(canvas);
} catch (error) {
  loading.querySelector('progress').remove();
  status.textContent = `cfgscope could not start: ${error?.message ?? error}. `
    + 'It needs a recent browser with WebAssembly and WebGL. If you have one, reload the page.';
}
if (app) {
  loading.remove();
  canvas.focus();
  rescue.watch(canvas, jobs.halt);
  files.start(app);
  listen();
  openFirst();
}

// The module is stored compressed, so that it is small on any server.
async function loadModule() {
  const response = await fetch('cfgscope.wasm.gzip');
  if (!response.ok) throw new Error(`the server answered ${response.status} for its module`);
  const bar = loading.querySelector('progress');
  const total = Number(response.headers.get('Content-Length'));
  let loaded = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      loaded += chunk.length;
      if (total) bar.value = loaded / total;
      status.textContent = `Loading… ${(loaded / 1e6).toFixed(1)} MB`;
      output.enqueue(chunk);
    },
  });
  const module = response.body.pipeThrough(counter).pipeThrough(new DecompressionStream('gzip'));
  return new Response(module, { headers: { 'Content-Type': 'application/wasm' } });
}

function listen() {
  // These come before eframe's listeners, which would give a dropped file's name and no more.
  const intercept = (type, listener) => addEventListener(type, event => {
    event.preventDefault();
    event.stopPropagation();
    listener(event);
  }, { capture: true });
  intercept('dragover', () => {});
  intercept('drop', event => files.openChosen([...event.dataTransfer.files]));

  // Search and Export have keys that the browser would also act on.
  addEventListener('keydown', event => {
    const isOurs = (event.ctrlKey || event.metaKey) && ['e', 'f'].includes(event.key);
    if (isOurs && canvas.isConnected) event.preventDefault();
  }, { capture: true });
  addEventListener('hashchange', openFragment);
}

function openFirst() {
  const rescued = rescue.takeCarried();
  const path = new URLSearchParams(location.search).get('open');
  if (rescued) files.openChosen([rescued]);
  else if (path !== null && !location.hash) files.openFromSite(path);
  else openFragment();
}

function openFragment() {
  if (location.hash.startsWith('#view=')) app.open_link(location.href);
  else if (location.hash) app.show_error('This link is damaged: what follows its # is not a view.');
}
