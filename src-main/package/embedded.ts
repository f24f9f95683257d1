// Works that come inside a package under terms of their own, which no licence file of that package states.

export interface EmbeddedWork {
  name: string
  /** An SPDX id. */
  license: string
  /** For a font, as its own name table has it. */
  notice: string
  /** Matches the paths of its files in the build, if it has any of its own. */
  files?: RegExp
}

export const EMBEDDED: EmbeddedWork[] = [
  {
    name: 'Assistant (font)',
    license: 'OFL-1.1',
    notice:
      "Copyright 2020 The Assistant Project Authors. Copyright 2010 The Source Sans Pro Authors, with Reserved Font Name 'Source'.",
    files: /Assistant/,
  },
  { name: 'Cascadia Code (font)', license: 'OFL-1.1', notice: '© 2020 Microsoft Corporation.', files: /Cascadia/ },
  { name: 'Codicons (font)', license: 'CC-BY-4.0', notice: 'By Microsoft Corporation. Unchanged.', files: /codicon/ },
  {
    name: 'Comic Shanns (font)',
    license: 'MIT',
    notice:
      'Copyright (c) 2018 Shannon Miwa, 2023 Jesus Gonzalez, 2023 Rodrigo Batista de Moraes, 2024 Fini Jastrow, 2024 Kyle Beechly.',
    files: /ComicShanns/,
  },
  { name: 'Excalifont (font)', license: 'OFL-1.1', notice: 'Copyright (c) 2024 by Excalidraw.', files: /Excalifont/ },
  {
    name: 'KaTeX (fonts)',
    license: 'OFL-1.1',
    notice:
      'Copyright (c) 2009-2010 Design Science, Inc. Copyright (c) 2014-2018 Khan Academy, with Reserved Font Names such as KaTeX_Main.',
    files: /KaTeX_/,
  },
  {
    name: 'Liberation Sans 1.05 (font)',
    license: 'GPL-2.0-only',
    notice: 'Digitized data 2007 Ascender Corporation. With the exceptions in LICENSE_LIBERATION, under pdfjs-dist.',
    files: /Liberation/,
  },
  {
    name: 'Lilita One (font)',
    license: 'OFL-1.1',
    notice: 'Copyright (c) 2011 Juan Montoreano, with Reserved Font Names "Lilita One".',
    files: /Lilita/,
  },
  { name: 'Nunito (font)', license: 'OFL-1.1', notice: 'Copyright 2014 The Nunito Project Authors.', files: /Nunito/ },
  {
    name: 'Virgil (font)',
    license: 'OFL-1.1',
    notice: 'Copyright (c) 2011 by Your Own Font Foundry.',
    files: /Virgil/,
  },
  { name: 'Xiaolai SC (font)', license: 'OFL-1.1', notice: 'Copyright © 2020 LXGW.', files: /Xiaolai/ },
  {
    name: 'libvips, GLib and libexif',
    license: 'LGPL-3.0-or-later',
    notice:
      'Compiled into vips.wasm of wasm-vips, a file that can be replaced. Sources: github.com/kleisauke/wasm-vips.',
  },
  { name: 'ripgrep', license: 'Unlicense', notice: 'By Andrew Gallant. The binary in @vscode/ripgrep.' },
  { name: 'SQLite', license: 'blessing', notice: 'In the public domain. Compiled into better-sqlite3.' },
]
