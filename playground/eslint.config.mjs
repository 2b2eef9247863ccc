import javascript from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["dist"]),
  javascript.configs.recommended,
  // A test runs in Node, and parts of it in the page.
  { files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["**/*.ts"], extends: [typescript.configs.recommendedTypeChecked], languageOptions: { parserOptions: { projectService: true } } },
);
