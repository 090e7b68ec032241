// The page in a real browser. `app/web/check` builds it and runs these.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { after, before, describe, test } = require('node:test');
const zlib = require('node:zlib');
const { launch, newTab, serve } = require('./harness.js');

const projectFile = name => fs.readFileSync(path.join(__dirname, '../../..', name), 'utf8');
const LESSON = projectFile('app/formats/fixtures/lesson-1.ron');
const SAMPLE = projectFile('samples/shared-unreachable.ll');
const returning = block => `define void @f() {\n${block}:\n  ret void\n}\n`;

// A state machine, whose structurizing takes time and memory by the cube of its size.
function tangle(states) {
  const block = (_, at) => `b${at}:\n  %c${at} = icmp eq i32 %x, ${at}\n`
    + `  br i1 %c${at}, label %b${(at * at * 31 + at * 17 + 5) % states}, label %b${at + 1}\n`;
  const blocks = Array.from({ length: states }, block).join('');
  return `define void @tangle(i32 %x) {\nentry:\n  br label %b0\n${blocks}b${states}:\n  ret void\n}\n`;
}

describe('the page', () => {
  let browser, site, elsewhere;

  before(async () => {
    const lesson = response => response.setHeader('Access-Control-Allow-Origin', '*').end(LESSON);
    elsewhere = await serve({ 'lesson.ron': lesson });
    const moved = response => response.writeHead(302, { Location: `${elsewhere.url}lesson.ron` }).end();
    site = await serve({ 'lesson.ron': lesson, 'moved.ron': moved });
    browser = await launch();
  });

  after(async () => {
    await browser?.close();
    [site, elsewhere].forEach(server => server?.close());
  });

  async function open(t, suffix = '') {
    const tab = await newTab(browser, t);
    await tab.go(site.url + suffix);
    return tab;
  }

  async function edit(tab, text) {
    await tab.click('Edit');
    await tab.click(/^define void @f\(\) \{\n/);
    await tab.press('Control+a');
    await tab.paste(text);
    await tab.page.waitForFunction(() => document.title.startsWith('*'));
  }

  test('plays a lesson from one link, and grades an answer', async t => {
    const tab = await open(t, '?open=lesson.ron');
    await tab.sees('One shared block');
    await tab.click('Continue');
    await tab.sees('Click the block that will be cloned.');
    await tab.click('unreachable');
    await tab.sees(/^Right/);
    await tab.click('Continue');
    await tab.sees('Each funclet has its own copy.');
  });

  test('steps pasted IR, downloads each export, and sends nothing', async t => {
    const tab = await open(t);
    const requests = site.requests.length;
    await tab.paste(SAMPLE);
    await tab.sees(/^step 0 of/i);
    await tab.press('ArrowRight');
    await tab.sees(/^step 1 of/i);
    await tab.press('End');
    await tab.sees(/^step (\d+) of \1\b/i);
    const starts = { SVG: /^<svg.*unreachable/s, PNG: /^.PNG/, HTML: /^<!doctype html/i, DOT: /^digraph/m };
    for (const [format, start] of Object.entries(starts)) {
      await tab.press('Control+e');
      await tab.click('This step');
      await tab.click(format);
      const { name, bytes } = await tab.downloaded(() => tab.click('Save picture'));
      assert.equal(name, `pasted.${format.toLowerCase()}`);
      assert.match(bytes.toString('latin1'), start);
    }
    assert.deepEqual(site.requests.slice(requests).filter(it => !it.endsWith('icon.svg')), []);
  });

  test('invents for a seed what the desktop does', async t => {
    const tab = await open(t);
    await tab.paste(projectFile('app/tests/seeded.ll'));
    await tab.click('Run');
    await tab.sees(/^step 0 of 2/i);
    await tab.press('End');
    await tab.sees('The function returns 2092304629.');
  });

  test('gives a view back from its link, and from its file', async t => {
    const tab = await open(t);
    await tab.paste(SAMPLE);
    await tab.sees(/^step 0 of/i);
    for (let count = 0; count < 3; count++) await tab.press('ArrowRight');
    const { text: step } = await tab.sees(/^step 3 of/i);
    await tab.click('Export ▾');
    await tab.click('Copy link');
    await tab.sees(/^The link is copied/);
    const link = await tab.page.evaluate(() => navigator.clipboard.readText());
    assert.ok(link.startsWith(`${site.url}#view=`) && link.length < SAMPLE.length + 500, link);
    await tab.press('Control+s');
    const { name, bytes } = await tab.downloaded(() => tab.click('Save'));

    await (await open(t, link.slice(site.url.length))).sees(step);
    const other = await open(t);
    await other.pick(name, bytes);
    await other.sees(step);
  });

  test('says what is wrong with a damaged or an oversized link', async t => {
    const pack = text => zlib.deflateSync(text).toString('base64url');
    const view = pack(projectFile('app/formats/fixtures/view-1.ron'));
    const tab = await open(t, `#view=${view.slice(0, -20)}`);
    await tab.sees(/^This link is damaged/);
    for (const packed of ['A'.repeat(40_000), pack(' '.repeat(20 << 20))]) {
      await tab.click('Dismiss');
      await tab.loses(/^This link/);
      await tab.page.goto(`${site.url}#view=${packed}`);
      await tab.sees(/^This link is larger than the limit/);
    }
    await tab.page.goto(`${site.url}#view=${view}`);
    await tab.sees(/^step \d+ of/i);
  });

  test('opens nothing from another origin, and cannot reach one', async t => {
    const tab = await newTab(browser, t);
    const foreign = `${elsewhere.url}lesson.ron`;
    for (const [file, reason] of [
      [foreign, /only open a file from the same site/],
      [foreign.replace('http:', ''), /only open a file from the same site/],
      ['data:,declare void @f()', /only open a file from the same site/],
      ['moved.ron', /leads on to another site/],
      ['missing.ron', /status 404/],
    ]) {
      await tab.go(`${site.url}?open=${encodeURIComponent(file)}`);
      await tab.sees(reason);
    }
    await assert.rejects(tab.page.evaluate(url => fetch(url), foreign));
    assert.deepEqual(elsewhere.requests, []);
  });

  test('opens report-O2.ll from the picker', async t => {
    const archive = path.join(process.env.CFGSCOPE_SHARED, 'large/report-O2.ll.xz');
    const text = execFileSync('xz', ['-dc', archive], { maxBuffer: 1 << 28 });
    const tab = await open(t);
    await tab.pick('report-O2.ll', text, () => tab.click('Open a file…'));
    await tab.sees(/^functions · 216/i);
    await tab.sees(/^step 0 of [1-9]/i);
    assert.equal(await tab.page.title(), 'report-O2.ll - cfgscope');
    await tab.press('End');
    await tab.sees(/^step (\d+) of \1\b/i);
  });

  test('compares two dropped files of one name, and refuses what it cannot open', async t => {
    const tab = await open(t);
    await tab.drop(['a.c', 'int main() {}']);
    await tab.sees(/needs your clang, and a web page cannot run programs/);
    await tab.drop(['huge.ll', 129 << 20]);
    await tab.sees(/limit of 128 MiB/);
    await tab.drop(['a.ll', 'define i32 @f() {\n  ret i32 1\n}'], ['a.ll', 'define i32 @f() {\n  ret i32 2\n}']);
    await tab.sees(/ret i32 1/);
    await tab.sees(/ret i32 2/);
  });

  test('keeps settings and progress', async t => {
    const tab = await open(t);
    await tab.click('View ▾');
    await tab.click('Dark');
    await tab.press('Escape');
    await tab.click('Start the course');
    for (let page = 1; ; page++) {
      await tab.sees(new RegExp(`page ${page} of`, 'i'));
      const forward = async () => (await tab.sees(/^(Show me|Continue|Next lesson)$/)).text;
      if (await forward() === 'Show me') await tab.click('Show me');
      await tab.loses('Show me');
      if (await forward() === 'Next lesson') break;
      await tab.click('Continue');
    }
    await tab.page.reload();
    await tab.sees(/^1 of \d+ completed/);
    // T switches to the other theme, so the dark one must have been in effect.
    await tab.press('t');
    await tab.page.waitForFunction(() => /theme: Light/.test(localStorage['cfgscope.settings']));
  });

  test('shows the progress of long work, and cancels it', async t => {
    const tab = await open(t);
    await tab.paste(tangle(450));
    await tab.sees(/^The function as it was read/);
    // With its turns far apart, the work outlasts the click on a machine of any speed.
    await tab.page.evaluate(() => {
      const post = MessagePort.prototype.postMessage;
      window.gap = 1500;
      MessagePort.prototype.postMessage = function (message) {
        setTimeout(() => post.call(this, message), window.gap);
      };
    });
    await tab.click('Structurize');
    const { text: first } = await tab.sees(/^Tracing… \d+ steps/);
    await tab.loses(first);
    await tab.click('Cancel');
    await tab.page.evaluate(() => { window.gap = 0; });
    await tab.sees(/was cancelled/);
    await tab.paste(returning('afterwards'));
    await tab.sees(/afterwards/);
  });

  test('asks whether to go on, in a browser that cannot suspend work', async t => {
    const tab = await newTab(browser, t);
    await tab.page.addInitScript(() => {
      delete WebAssembly.Suspending;
      delete WebAssembly.promising;
      // Whatever the machine's speed, the question falls due.
      const now = performance.now.bind(performance);
      performance.now = () => now() * (window.haste ?? 1);
    });
    await tab.go(site.url);
    await tab.paste(tangle(450));
    await tab.sees(/^The function as it was read/);
    const questions = [];
    tab.page.on('dialog', dialog => {
      questions.push(dialog.message());
      dialog[/\d+ steps/.test(dialog.message()) ? 'dismiss' : 'accept']();
    });
    await tab.page.evaluate(() => { window.haste = 20; });
    await tab.click('Structurize');
    await tab.sees('The work was stopped before it was done.');
    assert.match(questions.at(-1), /still working, and has done \d+ steps/);
  });

  test('asks before leaving unsaved edits, and not once they are saved', async t => {
    const tab = await open(t);
    await tab.paste(returning('first'));
    await edit(tab, returning('second'));
    const asked = tab.page.waitForEvent('dialog');
    await tab.page.close({ runBeforeUnload: true });
    assert.equal((await asked).type(), 'beforeunload');
    await (await asked).dismiss();

    await tab.press('Control+s');
    const { bytes } = await tab.downloaded(() => tab.click('Save'));
    assert.equal(bytes.toString(), returning('second'));
    await tab.sees(/^Saved/);
    await Promise.all([tab.page.waitForEvent('close'), tab.page.close({ runBeforeUnload: true })]);
  });

  test('keeps a lesson that is being written through the loss of graphics', async t => {
    const tab = await open(t);
    await tab.paste(returning('taught'));
    await tab.sees('taught');
    await tab.click('Lessons ▾');
    await tab.click('Add this as a page');
    await tab.sees(/^your lesson · not saved/i);
    await tab.page.evaluate(() => {
      document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context').loseContext();
    });
    await tab.reopen('lesson.ron');
    await tab.sees(/page 1 of 1/i);
    await tab.sees('taught');

    await tab.click('Export ▾');
    await tab.click('The whole lesson…');
    const { bytes } = await tab.downloaded(() => tab.click('Save'));
    assert.match(bytes.toString(), /^<!doctype html.*<svg.*taught/is);
  });

  test('keeps edits through running out of memory', async t => {
    // 128 MiB, in pages of 64 KiB.
    const cramped = await launch('--js-flags=--wasm-max-mem-pages=2048');
    const tab = await newTab(cramped, t);
    t.after(() => cramped.close());
    await tab.go(site.url);
    await tab.paste(returning('first'));
    await tab.click('Structurize');
    await edit(tab, tangle(450));
    await tab.page.getByText('It ran out of the memory').waitFor();
    const { bytes } = await tab.downloaded(() => tab.rescued('edited.ll').getByText('Download').click());
    assert.equal(bytes.toString(), tangle(450));

    await tab.reopen('pasted.ll');
    await tab.sees(/first/);
  });
});
