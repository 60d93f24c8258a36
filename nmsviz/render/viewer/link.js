// The conversation with Python; workspace/exchange.py is the other end.

import { declineEarlier, dropScenes, earlierScenes, getScenes, keyOf, putScenes, readRecord, writeRecord } from "./vault.js";

const RESEND_MS = 2500;
const SAVE_AFTER_MS = 20; // let the answer be drawn first; until then the record still holds the edits
const MOST_PICTURES = 8;

const base64 = (bytes) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.readAsDataURL(new Blob([bytes]));
  });

export class Link {
  // `edits` holds whatever the stored scenes do not yet include, so a reload can replay it.
  record = { n: 0, workspace: null, state: null, scenes: [], edits: [], ...readRecord() };
  pictures = new Map();
  tokens = new Set();
  workspace = null;
  acknowledged = 0;
  backup = null;
  saving = Promise.resolve();
  attempt = 0;
  unsaved = false;
  earlier = []; // what a new tab can offer to bring back
  recovering = [];

  constructor(changed) {
    if (!this.record.state) earlierScenes().then((scenes) => { this.earlier = scenes; changed(); }, () => {});
  }

  get pending() {
    return this.record.edits.filter((edit) => edit.n > this.acknowledged);
  }

  /** Take a reply. False while this tab's earlier work is on its way to a new session. */
  receive(data, send) {
    const isNew = data.workspace !== this.workspace, reconnected = this.workspace !== null;
    Object.assign(this, { send, workspace: data.workspace, acknowledged: data.acknowledged });
    this.keepPicture(data);
    if (this.record.state && this.record.workspace !== data.workspace && !data.restored) {
      if (isNew) this.offerBackup(reconnected);
      return false;
    }
    this.backup = null;
    if (data.recovered) this.recovering = [];
    this.save(data);
    const lacksPicture = data.picture && !this.pictures.has(data.picture);
    if (lacksPicture || (isNew && this.pending.length)) this.flush();
    return true;
  }

  /** `edit` may be a function of its own number. A drag's moves replace each other. */
  push(edit) {
    const n = ++this.record.n;
    const made = { n, ...(typeof edit === "function" ? edit(n) : edit) };
    const { edits } = this.record;
    if (made.gesture && edits.at(-1)?.gesture === made.gesture) edits.pop();
    edits.push(made);
    writeRecord(this.record);
    this.flush();
    return made;
  }

  flush() {
    const held = [...this.pictures.keys(), ...this.tokens];
    const { workspace, pending: edits, backup } = this;
    this.send({ workspace, edits, held, backup, earlier: this.recovering, attempt: ++this.attempt });
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (this.pending.length || this.backup || this.recovering.length) && this.flush(), RESEND_MS);
  }

  async offerBackup(reconnected) {
    await this.saving;
    const scenes = await getScenes(this.record.scenes).catch(() => []);
    this.backup = { reconnected, state: this.record.state, sheets: await Promise.all(scenes.map(base64)) };
    this.flush();
  }

  async answerOffer(wanted) {
    const scenes = this.earlier.splice(0);
    if (!wanted) return declineEarlier();
    this.recovering = await Promise.all(scenes.map(base64));
    this.flush();
  }

  keepPicture({ picture, arrays }) {
    if (!arrays.picture || this.pictures.has(picture)) return;
    this.pictures.set(picture, createImageBitmap(new Blob([arrays.picture])));
    if (this.pictures.size > MOST_PICTURES) this.pictures.delete(this.pictures.keys().next().value);
  }

  save({ workspace, link, state, backups, edited, acknowledged, arrays }) {
    const fresh = backups
      .filter((token) => arrays[`backup:${token}`] && !this.tokens.has(token))
      .map((token) => [token, arrays[`backup:${token}`].slice(), edited.includes(token)]);
    this.tokens = new Set(backups.filter((token) => this.tokens.has(token) || arrays[`backup:${token}`]));
    const scenes = backups.map(keyOf);
    this.saving = this.saving
      .then(async () => {
        await new Promise((resolve) => setTimeout(resolve, SAVE_AFTER_MS));
        if (fresh.length) await putScenes(fresh);
        const stale = this.record.scenes.filter((key) => !scenes.includes(key));
        const edits = this.record.edits.filter((edit) => edit.n > acknowledged);
        writeRecord(Object.assign(this.record, { workspace, state, scenes, edits }));
        // Not before: a reload takes an address that the record does not know for a pasted link.
        history.replaceState(history.state, "", `?s=${link}`);
        if (stale.length) await dropScenes(stale);
      })
      .catch(() => { this.unsaved = true; });
  }
}

/** With no Python behind the page, the latest choices stay on top of the one reply that there is. */
export class NoLink {
  pending = [];
  earlier = [];
  pictures = new Map();

  receive(data) {
    Link.prototype.keepPicture.call(this, data);
    return true;
  }

  push(edit) {
    const made = edit(0), earlier = this.pending.find(({ op }) => op === made.op);
    if (earlier) Object.assign(earlier.changes, made.changes);
    else this.pending.push(made);
    return made;
  }
}
