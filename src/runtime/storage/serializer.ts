import { deflateSync, inflateSync } from "node:zlib";
import type { SerializerProtocol } from "@langchain/langgraph-checkpoint";

const MARK = "+zlib";
/** Compressing a smaller value would save too few bytes for the time that it takes. */
const FROM_BYTES = 512;

/** Compresses large values, and says so in their type. A value without the mark is read as it is. */
export function compressing(plain: SerializerProtocol): SerializerProtocol {
  return {
    async dumpsTyped(value) {
      const [type, bytes] = await plain.dumpsTyped(value);
      if (bytes.length < FROM_BYTES) return [type, bytes];
      return [type + MARK, deflateSync(bytes)];
    },
    loadsTyped(type, data) {
      if (!type.endsWith(MARK)) return plain.loadsTyped(type, data);
      return plain.loadsTyped(type.slice(0, -MARK.length), new Uint8Array(inflateSync(data)));
    },
  };
}

/** The key of whatever is stored that is not plain JSON: a message, a set, an `undefined`. */
const TO_REVIVE = '"lc":';

/** Parses plain JSON directly, since LangGraph's own reader awaits every value in case it has to be revived. */
export function quickToRead(stock: SerializerProtocol): SerializerProtocol {
  return {
    dumpsTyped: (value) => stock.dumpsTyped(value),
    async loadsTyped(type, data) {
      if (type !== "json") return stock.loadsTyped(type, data);
      const text = typeof data === "string" ? data : new TextDecoder().decode(data);
      return text.includes(TO_REVIVE) ? stock.loadsTyped(type, text) : JSON.parse(text);
    },
  };
}
