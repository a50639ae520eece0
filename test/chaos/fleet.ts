import { setTimeout as sleep } from "node:timers/promises";
import { keyOf, sessionLock } from "../../src/runtime/storage/locks.js";
import { spawnWorker } from "../worker/worker-process.js";

/** How long a fault waits for a worker to be in the middle of something. */
const AIM_MS = 5000;
const DOWN_MS = 2000;

/** The workers, the remote and their database, the faults that can befall them, and a count of those that did. */
export class Fleet {
  landed = {
    kills: 0,
    sessionsKilled: 0,
    drops: 0,
    connectionsDropped: 0,
    locksLost: 0,
    restarts: 0,
    sessionsAtRestart: 0,
    remoteKills: 0,
  };
  longestTakeoverMs = 0;
  /** Every worker that was started, the killed ones too. */
  all = [];
  /** A killed worker's sessions that no runner has taken over yet. */
  orphans = [];

  constructor(server, remote, script, env, { workers, sweep }) {
    Object.assign(this, { server, remote });
    this.spawn = () => {
      const name = `worker-${this.all.length}`;
      const worker = spawnWorker(script, { ...env, REMOTE_ORIGIN: remote.origin, PGAPPNAME: name }, [
        "--sweep",
        sweep,
      ]);
      this.all.push(Object.assign(worker, { name }));
      return worker;
    };
    this.live = Array.from({ length: workers }, this.spawn);
  }

  async ready() {
    while (!this.live.every(({ has, child }) => has("started") || child.exitCode !== null)) await sleep(50);
    await this.remote.ready;
  }

  isAlive(pid) {
    return [...this.live, this.remote].some(({ child }) => child.pid === pid && child.exitCode === null);
  }

  async killRemote() {
    await this.remote.ready;
    const deadline = performance.now() + AIM_MS;
    const sql = "SELECT id FROM baton.sessions WHERE workflow = 'bank' AND status = 'running'";
    while ((await this.server.query(sql)).length === 0 && performance.now() < deadline) await sleep(20);
    await this.remote.stop("SIGKILL");
    this.remote.start();
    this.landed.remoteKills += 1;
  }

  async kill(place) {
    const worker = await this.busyWorkerFrom(place);
    // Stopped first, so that what it was running can be read before its locks go.
    worker.child.kill("SIGSTOP");
    const running = await this.runningOn(worker);
    worker.child.kill("SIGKILL");
    this.orphans.push(...running.map((each) => ({ ...each, since: performance.now() })));
    this.landed.kills += 1;
    this.landed.sessionsKilled += running.length;
    this.live[this.live.indexOf(worker)] = this.spawn();
  }

  async drop(place) {
    const worker = await this.busyWorkerFrom(place);
    this.landed.locksLost += (await this.runningOn(worker)).length;
    const dropped = await this.server.query(
      "SELECT pg_terminate_backend(pid) AS ended FROM pg_stat_activity WHERE application_name = $1",
      [worker.name],
    );
    this.landed.drops += 1;
    this.landed.connectionsDropped += dropped.filter(({ ended }) => ended).length;
  }

  async restart(place) {
    // A worker that cannot connect as it starts ends with an error, for its supervisor to start it again.
    await this.ready();
    await this.busyWorkerFrom(place);
    const running = await this.server.query("SELECT id FROM baton.sessions WHERE status = 'running'");
    await this.server.restart(() => sleep(DOWN_MS));
    this.landed.restarts += 1;
    this.landed.sessionsAtRestart += running.length;
  }

  /** Each new runner of a session draws a higher token. */
  async timeTakeovers() {
    const orphans = [...this.orphans];
    if (orphans.length === 0) return;
    const tokens = await this.server.query(
      "SELECT lock_key, token FROM baton.runners WHERE lock_key = ANY($1)",
      [orphans.map(({ lock_key }) => lock_key)],
    );
    const running = await this.server.query("SELECT id FROM baton.sessions WHERE status = 'running'");
    const isLeft = ({ id, lock_key, token }) =>
      running.some((row) => row.id === id) &&
      tokens.some((row) => row.lock_key === lock_key && row.token === token);
    const waits = orphans.map(({ since }) => Math.round(performance.now() - since));
    this.longestTakeoverMs = Math.max(this.longestTakeoverMs, ...waits);
    this.orphans = this.orphans.filter((each) => !orphans.includes(each) || isLeft(each));
  }

  /** Returns how each process that was never killed has ended, unless it ended well. */
  async stop(signal) {
    const all = [...this.live, this.remote];
    for (const { child } of all) child.kill(signal);
    const codes = await Promise.all(all.map(({ exited }) => exited));
    return all.flatMap(({ name = "the remote", stderr }, index) =>
      codes[index] === 0 ? [] : `${name} ended with ${codes[index]}: ${stderr}`,
    );
  }

  async busyWorkerFrom(place) {
    const deadline = performance.now() + AIM_MS;
    for (let next = place; ; next += 1) {
      const worker = this.live[next % this.live.length];
      const isFit = worker.has("started") && (await this.runningOn(worker)).length > 0;
      if (isFit || (worker.has("started") && performance.now() > deadline)) return worker;
      await sleep(20);
    }
  }

  async runningOn({ name }) {
    const held = await this.server.query(
      `SELECT lock_key, token FROM pg_locks JOIN pg_stat_activity USING (pid)
       JOIN baton.runners ON lock_key = (classid::bigint << 32 | objid::bigint)
       WHERE locktype = 'advisory' AND application_name = $1`,
      [name],
    );
    const running = await this.server.query("SELECT id FROM baton.sessions WHERE status = 'running'");
    return running.flatMap(({ id }) =>
      held
        .filter(({ lock_key }) => lock_key === `${keyOf(sessionLock(id).name)}`)
        .map((lock) => ({ id, ...lock })),
    );
  }
}
