/** Limits on input. Each lies well above real use, and exists so that a mistake is refused quickly. */
export const INPUT_LIMITS = {
  fileBytes: 256 * 1024 * 1024,
  messagesInConversation: 20_000,
  charactersInMessage: 1_000_000,
  charactersInConversation: 10_000_000,
  attachmentsInMessage: 10,
  attachmentBytesInMessage: 10 * 1024 * 1024,
  nesting: 64,
} as const;
