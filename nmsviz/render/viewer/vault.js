// What this tab keeps through a reload: a small record in sessionStorage, scenes in IndexedDB.

const RECORD = "nmsviz";
const KEEP_DAYS = 14;
// A duplicated tab starts from the same record, so each page load owns its own copies.
const LOAD = Math.random().toString(36).slice(2);

const settled = (request, event = "onsuccess") =>
  new Promise((resolve, reject) => {
    request[event] = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

let opening;

async function transact(work) {
  if (!opening) {
    const request = indexedDB.open(RECORD);
    request.onupgradeneeded = () =>
      request.result.createObjectStore("scenes").createIndex("time", "time");
    opening = settled(request);
  }
  const transaction = (await opening).transaction("scenes", "readwrite");
  const result = work(transaction.objectStore("scenes"));
  await settled(transaction, "oncomplete");
  return result;
}

export const readRecord = () => JSON.parse(sessionStorage.getItem(RECORD));
export const writeRecord = (record) => sessionStorage.setItem(RECORD, JSON.stringify(record));
export const keyOf = (token) => `${LOAD}:${token}`;

/** Store scenes by token, and let go of those that no open tab can want. */
export const putScenes = (scenes) =>
  transact((store) => {
    for (const [token, bytes, edited] of scenes) store.put({ bytes, edited, time: Date.now() }, keyOf(token));
    const old = store.index("time").getAllKeys(IDBKeyRange.upperBound(Date.now() - KEEP_DAYS * 864e5));
    old.onsuccess = () => old.result.forEach((key) => store.delete(key));
  });

export const dropScenes = (keys) =>
  transact((store) => keys.filter((key) => key.startsWith(LOAD)).forEach((key) => store.delete(key)));

export async function getScenes(keys) {
  const requests = await transact((store) => keys.map((key) => store.get(key)));
  return requests.filter(({ result }) => result).map(({ result }) => result.bytes);
}

/** Scenes that were edited in other tabs, open or closed, since the user last declined them. Oldest first. */
export async function earlierScenes() {
  const since = IDBKeyRange.lowerBound(Number(localStorage.getItem(RECORD)));
  const { result } = await transact((store) => store.index("time").getAll(since));
  return result.filter(({ edited }) => edited).map(({ bytes }) => bytes);
}

export const declineEarlier = () => localStorage.setItem(RECORD, Date.now());
