import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 100],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
      semi: "error",
    },
  },
  // tsc knows the browser's names, and checks them.
  {files: ["tools/**"], rules: {"no-undef": "off"}},
  {files: ["tests/**"], languageOptions: {globals: {console: "readonly", process: "readonly"}}},
];
