import { stampRetryable } from "@langchain/core/errors";
import type { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { totalTokens, type Usage } from "../../contracts/usage.js";
import { noUsage } from "../../models/ask.js";
import { addCall } from "../../models/count-usage.js";
import { diagnose } from "../../models/diagnose.js";
import { modelName } from "../../models/model-name.js";
import type { Models } from "../../models/models.js";
import { costOf, type Prices } from "./prices.js";
import type { Layer } from "./relay.js";
import type { Responder } from "./responder.js";
import { ResponseCache } from "./response-cache.js";

interface Spending {
  cacheDir: string;
  maxTokens: number;
  /** This cap applies only if `prices` are given. */
  maxCost?: number;
  prices?: Prices;
}

/** When this many cases in a row get no answer, the fault lies with the settings or the server, so the run stops. */
const FAILED_CASES_IN_A_ROW = 8;

/** A real model, behind a cache on disk and a cap on what this run may buy. */
export class PaidResponder implements Responder {
  readonly model: string;
  private readonly cache: ResponseCache;
  /** The usage of each call. One that is under way counts with its input, so parallel calls cannot pass the cap together. */
  private readonly bought = new Map<object, Usage>();
  private readonly failedOnce = new Set<string>();
  private readonly failing = new Set<string>();
  private reasonToHalt: string | undefined;

  constructor(
    readonly models: Models & { default: BaseChatModel },
    private readonly spending: Spending,
    readonly userModel?: BaseChatModel,
  ) {
    this.model = modelName(models.default);
    this.cache = new ResponseCache(spending.cacheDir);
  }

  layer({ caseId, repeat, stopwatch }: Parameters<Responder["layer"]>[0]): Layer {
    const cached = this.cache.layer(repeat, stopwatch);
    return (call, next) => cached(call, () => this.buy(caseId, call, next));
  }

  halted(): string | undefined {
    return this.reasonToHalt;
  }

  spent() {
    const { prices } = this.spending;
    const usage = [...this.bought.values()];
    const cost = prices ? costOf(usage, prices) : null;
    return { calls: usage.length, tokens: totalTokens(usage), cost, fromCache: this.cache.hits };
  }

  private async buy(caseId: string, ...[call, next]: Parameters<Layer>): ReturnType<Layer> {
    const { maxTokens, maxCost = Number.POSITIVE_INFINITY } = this.spending;
    const none = noUsage(modelName(call.chat));
    this.bought.set(call, addCall(none, call.request));
    const { tokens, cost } = this.spent();
    if (tokens > maxTokens || (cost ?? 0) > maxCost) this.reasonToHalt ??= "The spending cap was reached.";
    if (this.reasonToHalt) {
      this.bought.delete(call);
      throw stampRetryable(new Error(this.reasonToHalt), false);
    }

    try {
      const reply = await next();
      this.bought.set(call, addCall(none, call.request, reply));
      this.failedOnce.clear();
      this.failing.clear();
      return reply;
    } catch (error) {
      const { wasRejected, detail, retryAfterMs } = diagnose(error, call.chat);
      if (wasRejected) this.bought.set(call, none);
      // A rate limit fails all the calls under way at once, and their second tries may well pass.
      if (retryAfterMs === undefined || this.failedOnce.has(caseId)) this.failing.add(caseId);
      this.failedOnce.add(caseId);
      if (this.failing.size >= FAILED_CASES_IN_A_ROW) this.reasonToHalt ??= detail;
      throw error;
    }
  }
}
