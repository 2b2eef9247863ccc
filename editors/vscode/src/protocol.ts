// What does `tgc lsp` answer beyond the standard protocol? These three requests, described in docs/editors.md.

import { RequestType, type TextDocumentIdentifier } from "vscode-languageclient/node";

export interface AboutDocument {
  textDocument: TextDocumentIdentifier;
}

export interface Listing {
  text: string;
  /** For each line of `text`, the source line that it comes from, counted from 0. */
  lines: (number | null)[];
}

export type Size = [x: number, y: number, z: number];

export interface Launch {
  index: number;
  kernel: string;
  blocks: Size;
  threads: Size;
  /** The block whose values hovers show, or `null` if they show another launch of this kernel. */
  shownBlock: number | null;
}

export interface Focus {
  /** `null` stands for each kernel's first launch. */
  launch: number | null;
  block: number;
}

export interface Launches {
  launches: Launch[];
  focus: Focus;
}

export const assemblyRequest = new RequestType<AboutDocument, Listing, void>("tgc/assembly");
export const launchesRequest = new RequestType<AboutDocument, Launches, void>("tgc/launches");
export const focusRequest = new RequestType<AboutDocument & Focus, null, void>("tgc/focus");
