// Builds the controls with which a listener answers. An owner's text only ever becomes a text node.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Shows a control's key, which the page's one key handler then finds.
export function withKey(control, key, shownIn = control) {
  control.dataset.key = key;
  control.setAttribute('aria-keyshortcuts', key);
  shownIn.append(element('kbd', {}, key));
  shownIn.lastChild.setAttribute('aria-hidden', 'true');
  return control;
}

// `choices` has a label and a value for each radio button. Digits pick them if `keyed`.
function radioGroup(name, legend, choices, keyed) {
  const rows = choices.map(([label, value], k) => {
    const input = element('input', {type: 'radio', name, value, required: true});
    const row = element('label', {}, input, label);
    if (keyed && k < 9) withKey(input, String(k + 1), row);
    return row;
  });
  return element('fieldset', {}, element('legend', {}, legend), ...rows);
}

// Buttons that answer at once. Each choice has an id, a label, a value and a key.
function answerButtons(choices) {
  const buttons = choices.map(
      ([id, label, value, key]) =>
          withKey(element('button', {id, value, className: value ? 'go' : ''}, label), key));
  return element('div', {className: 'buttons'}, ...buttons);
}

export function surveyFields(questions) {
  return questions.map(({text, options}, k) => {
    if (options.length > 0) return radioGroup(k, text, options.map((label, at) => [label, at]));
    return element(
        'label', {className: 'typed'}, text,
        element('input', {type: 'text', name: k, maxLength: 200}));
  });
}

export function toneFields(toneLabel) {
  return [answerButtons([1, 2, 3].map((k) => [`tone-${k}`, toneLabel(k), k, String(k)]))];
}

// A positive grade favours A. A scale with an even number of labels has no tie.
function choicesOf({labels, ties}, texts) {
  if (labels.length === 0)
    return [[texts.choose_a, 1], ...(ties ? [[texts.no_preference, 0]] : []), [texts.choose_b, -1]];
  const top = Math.floor(labels.length / 2);
  return labels.map((label, k) => [label, top - k - (labels.length % 2 === 0 && k >= top ? 1 : 0)]);
}

export function trialFields(questions, texts) {
  const [first] = questions;
  if (questions.length === 1 && first.labels.length === 0) {
    const choices = [['vote-a', texts.choose_a, 1, '1'], ['vote-b', texts.choose_b, -1, '2']];
    if (first.ties) choices.push(['vote-tie', texts.no_preference, 0, '0']);
    return [answerButtons(choices)];
  }
  const groups = questions.map(
      (question, k) => radioGroup(k, question.text, choicesOf(question, texts), true));
  const send = element('button', {id: 'send-answers', className: 'go'}, texts.continue);
  return [...groups, element('div', {className: 'buttons'}, send)];
}

// Resolves, once the form is sent, to a number for each button or radio group and to typed text.
export function answersOf(form) {
  return new Promise((resolve) => {
    let pressed = null;
    form.onclick = (event) => {
      pressed = event.target.closest('button');
    };
    form.onsubmit = (event) => {
      event.preventDefault();
      const inputs = [...form.querySelectorAll('input:checked, input[type=text]')];
      resolve((inputs.length > 0 ? inputs : [
                pressed
              ]).map((own) => own.type === 'text' ? own.value : Number(own.value)));
    };
  });
}
