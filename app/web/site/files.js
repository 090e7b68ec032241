// What comes into the page and what leaves it: files, downloads, settings and links.

// The module has 4 GiB of memory at most, and needs many times a file's size.
const MAX_BYTES = 128 << 20;
const TOO_LARGE = `it is larger than the browser's limit of ${MAX_BYTES >> 20} MiB. The desktop app opens larger files`;
const SETTINGS = 'cfgscope.settings';

let app;
// The bytes of the files that were last handed over, by name.
let handed = new Map();

export function start(window) {
  app = window;
}

export function handed_file(name) {
  return handed.get(name);
}

export async function openChosen(files) {
  if (files.length > 2) {
    return app.show_error(`Open one file, or two to compare them. That was ${files.length}.`);
  }
  const names = await take(files);
  if (names.length) app.open_files(names);
}

export async function pick_file() {
  const input = Object.assign(document.createElement('input'), { type: 'file' });
  await new Promise(resolve => {
    input.onchange = input.oncancel = resolve;
    input.click();
  });
  return (await take([...input.files]))[0];
}

// Gives the files' names, or says why one cannot be read and gives none.
async function take(files) {
  const taken = new Map();
  for (const file of files) {
    // Two versions of a file often share a name, and `-` would mean standard input.
    const name = taken.has(file.name) || file.name === '-' ? `later/${file.name}` : file.name;
    const bytes = file.size <= MAX_BYTES && await file.arrayBuffer().catch(() => null);
    if (!bytes) {
      refuse(file.name, bytes === null ? 'it cannot be read, or is a folder' : TOO_LARGE);
      return [];
    }
    taken.set(name, new Uint8Array(bytes));
  }
  if (taken.size) handed = taken;
  return [...taken.keys()];
}

export async function openFromSite(path) {
  try {
    await openChosen([await fetchFromSite(path)]);
  } catch (error) {
    refuse(path, error.message);
  }
}

async function fetchFromSite(path) {
  const url = URL.canParse(path, location) && new URL(path, location);
  if (url.origin !== location.origin || url.protocol !== location.protocol) {
    throw new Error('a link can only open a file from the same site as this page');
  }
  // In this mode, the browser follows no redirect to another origin.
  const response = await fetch(url, { mode: 'same-origin', cache: 'no-cache' }).catch(() => {
    throw new Error('the site cannot be reached, or it leads on to another site');
  });
  if (!response.ok) throw new Error(`the site answered with status ${response.status}`);
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_BYTES) output.error(new Error(TOO_LARGE));
      else output.enqueue(chunk);
    },
  });
  const blob = await new Response(response.body?.pipeThrough(limit)).blob().catch(() => {
    throw new Error(size > MAX_BYTES ? TOO_LARGE : 'the download broke off');
  });
  return new File([blob], lastPart(url.pathname));
}

function lastPart(pathname) {
  const part = pathname.split('/').pop() || 'index';
  try {
    return decodeURIComponent(part).replaceAll('/', '_');
  } catch {
    return part;
  }
}

function refuse(name, reason) {
  app.show_error(`\`${name.slice(0, 200).replaceAll('`', "'")}\` was not opened: ${reason}.`);
}

export function download(name, contents) {
  // With a type such as SVG or HTML, a browser might show it, as a page of this origin.
  const href = URL.createObjectURL(new Blob([contents], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  dispatchEvent(new CustomEvent('download', { detail: name }));
}

export function stored_settings() {
  try {
    return localStorage.getItem(SETTINGS);
  } catch {
    return null;
  }
}

export function store_settings(text) {
  try {
    localStorage.setItem(SETTINGS, text);
    return true;
  } catch {
    return false;
  }
}

export function link_to(fragment) {
  history.replaceState(null, '', `${location.origin}${location.pathname}#${fragment}`);
  return location.href;
}
