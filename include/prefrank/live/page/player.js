// Plays a trial's clips in their order, and knows which have been heard to the end.
import {pause} from './server.js';

export class Player {
  // `changed` is called whenever there is something new to show, and `failed` if there is no sound.
  constructor(changed, failed) {
    Object.assign(this, {changed, failed, clips: {}, heard: new Set(), playing: null});
    // One element plays everything: a phone lets it go on by itself once it has been tapped.
    this.audio = new Audio();
    this.audio.ontimeupdate = () => {
      if (this.playing !== 'volume' || this.audio.currentTime < 3) return;
      this.heard.add(this.playing);
      changed();
    };
    this.audio.onended = () => {
      this.heard.add(this.playing);
      this.playing = null;
      changed();
      this.playUnheard();
    };
  }

  hasHeardAll() {
    const names = Object.keys(this.clips);
    return names.length > 0 && names.every((name) => this.heard.has(name));
  }

  // `clips` has an address for each name.
  load(clips) {
    this.audio.pause();
    for (const url of Object.values(this.clips)) URL.revokeObjectURL(url);
    Object.assign(this, {clips, heard: new Set(), playing: null});
    this.changed();
  }

  play(name) {
    const url = this.clips[name];
    this.audio.src = url;
    this.playing = name;
    this.audio.play().catch((error) => {
      if (error.name === 'AbortError' || this.audio.src !== url) return;
      if (error.name !== 'NotAllowedError') this.failed();
      this.playing = null;
      this.changed();
    });
    this.changed();
  }

  // After a short gap, unless the listener has acted in the meantime.
  async playUnheard() {
    const these = this.clips;
    await pause(400);
    const name = Object.keys(these).find((own) => !this.heard.has(own));
    if (name && these === this.clips && !this.playing) this.play(name);
  }
}
