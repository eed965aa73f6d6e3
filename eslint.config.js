// For the scripts of the report page. They share one scope there, so each sees the others' names.
const fs = require('node:fs');
const js = require('@eslint/js');
const globals = require('globals');

const folder = 'templates/report';
const scripts = fs.readdirSync(folder).filter((name) => name.endsWith('.js'));
const shared = scripts.flatMap((name) => [
  ...fs.readFileSync(`${folder}/${name}`, 'utf8').matchAll(/^(?:function|const|let|class) (\w+)/gm),
]);

module.exports = [
  js.configs.recommended,
  {
    languageOptions: {
      sourceType: 'script',
      globals: {
        ...globals.browser,
        Chart: 'readonly',
        ...Object.fromEntries(shared.map(([, name]) => [name, 'readonly'])),
      },
    },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-redeclare': ['error', {builtinGlobals: false}],
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
          property,
          message: "Users' text must stay text.",
        })),
      ],
      'no-unused-vars': ['error', {vars: 'local'}],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
