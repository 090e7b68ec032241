// Serves the built page on loopback, and drives it in Chromium as a user does.

const { execSync } = require('node:child_process');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');
const { chromium } = require('playwright-core');

// It only keeps a failure from hanging.
const PATIENCE_MS = Number(process.env.CFGSCOPE_PATIENCE_MS ?? 120_000);
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

// A static host with no special headers. `extras` answers for some names itself.
async function serve(extras) {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    const name = path.basename(new URL(request.url, 'http://loopback').pathname.replace(/\/$/, '/index.html'));
    if (extras[name]) return extras[name](response);
    const file = path.join(process.env.CFGSCOPE_SITE, name);
    if (!fs.existsSync(file)) return response.writeHead(404).end();
    response.setHeader('Content-Type', TYPES[path.extname(name)] ?? 'application/octet-stream');
    response.end(fs.readFileSync(file));
  });
  await new Promise(listening => server.listen(0, '127.0.0.1', listening));
  // Like a project's page on GitHub, it is not at the root.
  const url = `http://127.0.0.1:${server.address().port}/project/`;
  return { url, requests, close: () => server.close().closeAllConnections() };
}

function launch(...flags) {
  return chromium.launch({
    executablePath: process.env.CFGSCOPE_CHROMIUM ?? execSync('command -v chromium', { encoding: 'utf8' }).trim(),
    args: ['--enable-unsafe-swiftshader', '--disable-quic', ...flags],
  });
}

// One tab of a new profile, which is closed when the test ends.
async function newTab(browser, test) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 720 },
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  context.setDefaultTimeout(PATIENCE_MS);
  // Without a graphics card, each frame of an animation is slow.
  await context.addInitScript(() => {
    localStorage['cfgscope.settings'] ??= 'Settings(version: 1, reduced_motion: true)';
  });
  test.after(() => context.close());
  return new Tab(await context.newPage());
}

class Tab {
  constructor(page) {
    this.page = page;
  }

  async go(url) {
    await this.page.goto(url);
    await this.sees('Samples ▾');
  }

  // What the canvas shows, as { x, y, text }.
  async texts() {
    const lines = await this.page.evaluate(async () => (await import('./page.js')).app?.texts() ?? []);
    return lines.map(line => {
      const [, x, y, text] = line.match(/^(\S+) (\S+) (.*)$/s);
      return { x: Number(x), y: Number(y), text };
    });
  }

  async until(wish, find) {
    let texts;
    for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(100)) {
      const found = find(texts = await this.texts());
      if (found) return found;
    }
    throw new Error(`waited in vain for ${wish}, among:\n${texts.map(it => it.text).join(' | ')}`);
  }

  // Waits for a whole text, or for a match of a pattern. Of several, it gives the one painted last.
  sees(wanted) {
    return this.until(wanted, texts => texts.findLast(it => fits(it.text, wanted)));
  }

  loses(unwanted) {
    return this.until(`the end of ${unwanted}`, texts => !texts.some(it => fits(it.text, unwanted)));
  }

  async frames() {
    await this.page.evaluate(async () => {
      for (let count = 0; count < 2; count++) await new Promise(requestAnimationFrame);
    });
  }

  // Waits until the text stands still.
  async click(wanted) {
    let [earlier, place] = [{}, await this.sees(wanted)];
    while (earlier.x !== place.x || earlier.y !== place.y) {
      await this.frames();
      [earlier, place] = [place, await this.sees(wanted)];
    }
    await this.page.mouse.click(place.x, place.y);
    await this.frames();
  }

  async press(key) {
    await this.page.keyboard.press(key);
    await this.frames();
  }

  async paste(text) {
    await this.page.evaluate(text => navigator.clipboard.writeText(text), text);
    await this.press('Control+v');
  }

  async pick(name, contents, act = () => this.press('Control+o')) {
    const chooser = this.page.waitForEvent('filechooser');
    // The browser takes a moment to start handing over its file dialogs.
    await this.frames();
    await act();
    await (await chooser).setFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(contents) });
  }

  // Each file is a name, and its text or its size.
  async drop(...files) {
    await this.page.evaluate(files => {
      const dataTransfer = new DataTransfer();
      for (const [name, contents] of files) {
        dataTransfer.items.add(new File([contents.length ? contents : new Uint8Array(contents)], name));
      }
      document.querySelector('canvas').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }, files);
  }

  // A row of the list that a fault leaves.
  rescued(name) {
    return this.page.getByRole('listitem').filter({ hasText: name });
  }

  async reopen(name) {
    await Promise.all([this.page.waitForEvent('load'), this.rescued(name).getByText('Reopen').click()]);
  }

  async downloaded(act) {
    const [download] = await Promise.all([this.page.waitForEvent('download'), act()]);
    return { name: download.suggestedFilename(), bytes: fs.readFileSync(await download.path()) };
  }
}

function fits(text, wanted) {
  return wanted instanceof RegExp ? wanted.test(text) : text === wanted;
}

module.exports = { launch, newTab, serve };
