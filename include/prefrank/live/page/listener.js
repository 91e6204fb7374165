// The listener's way through a live test. The server says which screen comes next.
import {answersOf, surveyFields, toneFields, trialFields, withKey} from './forms.js';
import {Player} from './player.js';
import {ask, pause, recall, remember} from './server.js';

const byId = (id) => document.getElementById(id);
const link = new Map([...new URLSearchParams(location.search)].map(
    ([key, value]) => [key.toLowerCase(), value.trim()]));
const givenId =
    ['listener', 'prolific_pid', 'workerid', 'id'].map((key) => link.get(key)).find(Boolean);

// Both are filled in at the start.
const test = {
  texts: {offline: document.body.dataset.offline, busy: document.body.dataset.offline}
};
const visitor = {};

const stored = (key) => `${test.id}${test.preview ? ' preview' : ''} ${key}`;
const text = (name, values) =>
    test.texts[name].replace(/{(number|total)}/g, (all, key) => values[key]);

function complain(name) {
  byId('problem').textContent = name ? test.texts[name] : '';
  byId('problem').hidden = !name;
}

const post = (action, body) => ask('api/' + action, {...visitor, ...body}, complain);
const clickOn = (...ids) =>
    new Promise((resolve) => ids.forEach((id) => byId(id).onclick = () => resolve(id)));

// A screen reader starts at the heading that has the focus.
function show(screen) {
  for (const section of document.querySelectorAll('section'))
    section.hidden = section.id !== screen;
  byId(screen).querySelector('h1').focus();
}

const clipNames = ['volume', 'tones', 'reference', 'a', 'b'];
const player = new Player(draw, () => complain('no_sound'));

function draw() {
  for (const name of clipNames) {
    const button = byId('play-' + name);
    button.disabled = !player.clips[name];
    button.classList.toggle('playing', player.playing === name);
    button.classList.toggle('heard', player.heard.has(name));
  }
  const ready = player.hasHeardAll();
  byId('answers').disabled = byId('start').disabled = !ready;
  const hint = test.texts[ready ? 'choose' : Object.keys(player.clips).length > 0 ? 'listen' : 'loading'];
  if (byId('hint').textContent !== hint) byId('hint').textContent = hint;
}

async function runConsent() {
  show('consent');
  return post('consent', {agrees: await clickOn('agree', 'decline') === 'agree'});
}

async function runSurvey() {
  byId('survey-fields').replaceChildren(...surveyFields(test.survey));
  show('survey');
  return post('survey', {answers: await answersOf(byId('survey-form'))});
}

async function runInstructions() {
  show('intro');
  player.load({volume: (await ask('audio/volume', null, complain)).url});
  await clickOn('start');
  player.load({});
  remember(stored('started ' + visitor.listener), true);
  Object.assign(visitor, {ready: true});
  return post('next');
}

// Returns the names of the trial's clips, in the order in which they play.
function layOutTrial({stage, done, total, sentence}) {
  const tones = stage === 'headphones';
  const names = tones ? ['tones'] : [...(test.reference ? ['reference'] : []), 'a', 'b'];
  for (const name of clipNames.slice(1)) byId('play-' + name).hidden = !names.includes(name);
  byId('count').textContent =
      text(stage === 'test' ? 'count' : stage + '_count', {number: done + 1, total});
  Object.assign(byId('progress'), {max: total, value: done});
  Object.assign(byId('sentence'), {textContent: sentence || '', hidden: !sentence});
  const fields = tones ? toneFields((number) => text('tone', {number})) :
                         trialFields(test.questions, test.texts);
  byId('answers').replaceChildren(...fields);
  // A group of radio buttons shows its own question.
  Object.assign(byId('question'), {
    textContent: tones ? test.texts.headphones_question : test.question,
    hidden: fields.length > 1
  });
  return names;
}

// The vote is kept until the server has it, so a reload does not lose it.
async function send(vote) {
  const key = stored('vote ' + visitor.listener);
  remember(key, vote);
  const turn = await post('vote', vote);
  remember(key, null);
  return turn;
}

async function runTrial(turn) {
  const names = layOutTrial(turn);
  player.load({});
  show('trial');
  const replies =
      await Promise.all(names.map((name) => ask(`audio/${turn.trial}/${name}`, null, complain)));
  if (!replies.every(({url}) => url)) return pause(2000).then(() => post('next'));
  player.load(Object.fromEntries(names.map((name, k) => [name, replies[k].url])));
  player.playUnheard();
  const answers = await answersOf(byId('answer-form'));
  player.load({});
  return send({trial: turn.trial, answers, version: test.version});
}

async function runWait() {
  if (byId('wait').hidden) show('wait');
  await pause(1000);
  return post('next');
}

function showEnd(turn) {
  byId('outcome').textContent = test.texts[turn.outcome];
  byId('code').textContent = turn.code;
  byId('with-code').hidden = !turn.code;
  Object.assign(byId('return'), {hidden: !turn.link}, turn.link && {href: turn.link});
  byId('another').hidden = Boolean(givenId);
  show('done');
}

// Keys go by their place on the keyboard where they type no Latin letter or digit.
function keyOf(event) {
  const arrows = document.dir === 'rtl' ? {ArrowRight: '1', ArrowLeft: '2'} :
                                          {ArrowLeft: '1', ArrowRight: '2'};
  if (byId('vote-a') && arrows[event.key]) return arrows[event.key];
  return /^[a-z0-9]$/i.test(event.key) ? event.key.toUpperCase() :
                                         event.code.replace(/^(Key|Digit)/, '');
}

// A digit answers the first question that is still open, or else the one that has the focus.
function pressKey(event) {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || byId('trial').hidden)
    return;
  const controls = [...document.querySelectorAll('[data-key]')].filter(
      (control) => control.dataset.key === keyOf(event) && !control.hidden);
  const chosen =
      controls.find(
          (control) => !control.form || !control.parentNode.parentNode.querySelector(':checked')) ||
      controls.find((control) => control.name === document.activeElement.name) || controls[0];
  if (!chosen) return;
  if (chosen.type === 'radio') chosen.focus();
  chosen.click();
}

function identify() {
  const drawn = [...crypto.getRandomValues(new Uint32Array(3))].map((x) => x.toString(36)).join('');
  const listener = givenId || (!test.preview && recall(stored('id'))) || 'anonymous-' + drawn;
  if (!givenId) remember(stored('id'), listener);
  Object.assign(visitor, {
    listener,
    version: test.version,
    study: link.get('study_id') || undefined,
    session: link.get('session_id') || undefined,
    ready: Boolean(recall(stored('started ' + listener)))
  });
}

function fillPage() {
  for (const place of document.querySelectorAll('[data-text]'))
    place.textContent = test.texts[place.dataset.text];
  for (const button of document.querySelectorAll('[data-key]')) withKey(button, button.dataset.key);
  for (const name of clipNames) byId('play-' + name).onclick = () => player.play(name);
  byId('consent-text').textContent = test.consent;
  byId('instructions').textContent = test.instructions;
  byId('overview').textContent = text('overview', {total: test.total});
  byId('all-questions').textContent = test.questions.map((question) => question.text).join('\n');
  byId('preview').hidden = !test.preview;
  byId('another').onclick = () => {
    remember(stored('id'), null);
    location.reload();
  };
  document.onkeydown = pressKey;
}

async function main() {
  Object.assign(test, await ask('api/test', null, complain));
  if (test.error) return complain('offline');
  identify();
  fillPage();
  const screens = {
    consent: runConsent,
    survey: runSurvey,
    instructions: runInstructions,
    trial: runTrial,
    wait: runWait
  };
  const kept = recall(stored('vote ' + visitor.listener));
  let turn = kept ? await send(kept) : {};
  while (turn.state !== 'done') {
    // After a refusal, such as of a vote that the server already has, it says where things stand.
    if (!turn.state) turn = await post('next');
    if (turn.status === 412) return location.reload();  // The questions have changed.
    if (!turn.state) return complain('refused');
    if (turn.state !== 'done') turn = await screens[turn.state](turn);
  }
  showEnd(turn);
}

main();
