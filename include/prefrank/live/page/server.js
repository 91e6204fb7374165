// Requests to the server, and what the browser keeps between them. Every address is relative, so
// the page works under any prefix.
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// A frame on another site may be denied storage. The server still knows a listener with an id.
export function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch (error) {
    console.warn(error);
  }
}

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch (error) {
    return null;
  }
}

// Tries until the server gives a lasting answer. A vote that arrives twice counts once.
// `complain` gets the name of a text, or nothing once all is well.
export async function ask(address, body, complain) {
  for (let delay = 500;; delay = Math.min(2 * delay, 5000)) {
    const watchdog = new AbortController();
    const timer = setTimeout(() => watchdog.abort(), address.startsWith('api') ? 15000 : 120000);
    try {
      const post = body && {
        method: 'POST',
        headers: {'Content-Type': 'application/json'},
        body: JSON.stringify(body)
      };
      const reply = await fetch(address, {signal: watchdog.signal, ...post});
      if (reply.status < 500 && ![408, 425, 429].includes(reply.status)) {
        const isSound = reply.ok && address.startsWith('audio');
        const content =
            isSound ? {url: URL.createObjectURL(await reply.blob())} : await reply.json();
        complain();
        return {status: reply.status, ...content};
      }
      if (reply.status !== 425) complain('busy');
    } catch (error) {
      complain('offline');
    } finally {
      clearTimeout(timer);
    }
    await pause(delay);
  }
}
