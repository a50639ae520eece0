/** All that Baton's own code says to a user, and the words by which it knows a plain yes or no. */
export interface Phrases {
  /** Follows the exact arguments of an effect that is the user's to confirm. */
  confirm: string;
  waiting: string;
  /** For a turn that ends with no words from a role or the controller. */
  handled: string;
  fellShort: string;
  failed: string;
  unclear: string;
  /** A message is a plain yes or no only if it is made wholly of words of that list and of `courtesies`. */
  yes: readonly string[];
  no: readonly string[];
  courtesies: readonly string[];
  /** A clause that opens with one of these agrees, whatever follows. Any other yes has to be a whole clause. */
  agreements?: readonly string[];
  /** These keep a longer message from agreeing. `readAnswer` says where they count. */
  objections?: readonly string[];
}

const split = (...lists: string[]) => lists.join("|").split("|");

const ANSWERS = {
  yes: split(
    "yes|yeah|yep|yup|y|ok|okay|alright|all right|sure|absolutely|confirm|confirmed|i confirm|i agree|agreed",
    "correct|that's correct|that is correct|that's right|that is right|that works|sounds good|that sounds good",
    "looks good|that looks good|go ahead|proceed|do it|是|是的|好|好的|对|对的|可以|确认|同意|没问题",
  ),
  no: split("no|nope|n|cancel|don't|do not|never mind|不|不要|不用|不对|不行|取消|算了"),
  courtesies: split("please|thanks|thank you|great|perfect|请|谢谢|吧|了"),
  agreements: split("yes|yeah|yep|yup|i confirm|confirmed|i agree|agreed|go ahead|proceed"),
  objections: split(
    "but|however|except|instead|actually|only if|only after|only when|if|unless|as long as|provided|wait|hold on",
    "hold off|stop|not|don't|do not|can't|cannot|won't|never|forget it|i'll pass|i don't want|i do not want|i never",
    "i do not agree|i changed my mind|i've changed my mind|let me think|但|不|别|等|吗|可是|如果",
  ),
};

const ENGLISH: Phrases = {
  ...ANSWERS,
  confirm: 'Reply "yes" to confirm, or tell me what to change.',
  waiting: "Your request is waiting for a member of staff.",
  handled: "Your request has been handled.",
  fellShort: "Your request was looked at, but not all of it was carried out.",
  failed: "Sorry, this request could not be completed.",
  unclear: "Could you tell me more about what you need?",
};

const CHINESE: Phrases = {
  ...ANSWERS,
  confirm: "请回复“确认”，或告诉我需要修改的地方。",
  waiting: "您的请求正在等待工作人员处理。",
  handled: "您的请求已处理完毕。",
  fellShort: "您的请求已受理，但未能全部办成。",
  failed: "很抱歉，这项请求未能完成。",
  unclear: "能否再具体说明一下您的需求？",
};

/** Chinese for a user who writes it, and otherwise English. A name, an address or an attachment's mark changes nothing. */
export function defaultPhrases(written: string): Phrases {
  const han = written.match(/\p{Script=Han}/gu)?.length ?? 0;
  const words = (written.match(/[!-~À-ɏ]+/g) ?? []).filter(
    (word) => /\p{L}/u.test(word) && !/[\d@/[\]]/.test(word),
  );
  // These characters make sentences, and are seldom in names. Japanese has Han characters too, but with kana.
  const hasSentence = /[的了是我你您请吗呢要把给]/.test(written) && han >= words.length;
  const isChinese = (hasSentence || han > words.join("").length) && !/\p{Script=Hiragana}/u.test(written);
  return isChinese ? CHINESE : ENGLISH;
}
