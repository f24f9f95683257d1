// electron-builder's configuration. Paths are relative to the root of the checkout.
import type { Configuration, FileSet } from 'electron-builder'
import { build } from 'esbuild'
import { APP_ID } from '../app/app-id.ts'
import manifest from '../../package.json' with { type: 'json' }
import { withDependencies } from './packages.ts'

const HERE = 'src-main/package'
const ARCHIVED_MAIN = 'out/archived/app.cjs'
const SYSTEM = `${process.platform}-${process.arch}`

/** Headers and a loader, for compiling addons. */
const FOR_COMPILING = new Set(['node-addon-api', 'node-gyp-build'])
const NEVER_RUN = [
  '!**/*.{map,ts,cts,mts,md,markdown,pdb,flow}',
  '!**/{test,tests,example,examples}{,/**}',
  '!**/*.test.js',
  '!**/.*{,/**}',
]
/** What runs, of the packages that also carry sources, or binaries for other systems. */
const RUNNING_PARTS: Record<string, string[]> = {
  '@github/keytar': ['lib/**', `prebuilds/${SYSTEM}/**`],
  [`@koromix/koffi-${SYSTEM}`]: ['index.js', `${process.platform}_${process.arch}/koffi.node`],
  'better-sqlite3': ['lib/**', '!lib/*-{x64,arm64}.js', `prebuilds/${SYSTEM}.node`],
  esbuild: ['lib/**'],
  koffi: ['*.{cjs,js}', 'src/koffi/**/*.{cjs,js}'],
  'node-pty': ['lib/**', `prebuilds/${SYSTEM}/**`],
  trash: ['**/*.js', `lib/${{ darwin: 'macos', win32: 'windows' }[process.platform as string] ?? 'linux'}*`],
  'tree-sitter-bash': ['*.wasm'],
  'wasm-vips': ['lib/{vips-node.js,vips.wasm}'],
  'web-tree-sitter': ['web-tree-sitter.{cjs,wasm}'],
}

/** The main process shares chunks with the kernel, which stays outside the archive, so it gets a file of its own. */
async function bundleMain(): Promise<void> {
  await build({
    entryPoints: [manifest.main],
    outfile: ARCHIVED_MAIN,
    bundle: true,
    platform: 'node',
    external: ['electron'],
  })
}

function dependencies(): FileSet[] {
  return withDependencies(Object.keys(manifest.dependencies))
    .filter(({ name }) => !FOR_COMPILING.has(name))
    .map(({ name, folder }) => ({
      from: folder,
      to: folder,
      filter: ['package.json', ...(RUNNING_PARTS[name] ?? ['**']), ...NEVER_RUN],
    }))
}

export function configuration(env: NodeJS.ProcessEnv): Configuration {
  return {
    appId: APP_ID,
    artifactName: '${productName}-${version}-${os}-${arch}.${ext}',
    directories: { output: 'out/installers', buildResources: HERE },
    icon: 'resources/icons/icon.png',
    publish: null,
    // A deb has to name a home page, and may leave it empty.
    extraMetadata: { main: ARCHIVED_MAIN, homepage: env.BRIDLE_HOMEPAGE ?? '', desktopName: 'bridle-desktop.desktop' },
    electronLanguages: ['en-US', 'zh-CN'],

    // `shipped` in kernel/places.ts relies on this split.
    beforePack: bundleMain,
    files: [ARCHIVED_MAIN, 'out/preload/**'],
    extraResources: [
      { from: 'out', to: 'out', filter: ['{host,main,renderer,types}/**', 'licences.txt'] },
      { from: 'resources', to: 'resources' },
      { from: '.', to: '.', filter: ['LICENSE', 'docs/writing-plugins.md'] },
      {
        from: `${HERE}/bin`,
        to: 'bin',
        filter: ['command.cjs', process.platform === 'win32' ? 'bridle.cmd' : 'bridle'],
      },
      ...dependencies(),
    ],
    // Tells electron-builder neither to collect nor to rebuild node_modules.
    beforeBuild: async () => false,

    electronFuses: {
      // The command, the sandbox's network keeper and Node plugins all run on the app's binary.
      runAsNode: true,
      enableCookieEncryption: true,
      enableNodeOptionsEnvironmentVariable: false,
      enableNodeCliInspectArguments: false,
      enableEmbeddedAsarIntegrityValidation: true,
      onlyLoadAppFromAsar: true,
      grantFileProtocolExtraPrivileges: false,
      // Flipping a fuse breaks the signature without which Apple silicon runs nothing.
      resetAdHocDarwinSignature: true,
    },

    linux: {
      target: ['deb', 'AppImage'],
      executableName: 'bridle-desktop',
      syncDesktopName: true,
      category: 'Development',
      synopsis: 'Desktop agent harness',
      maintainer: env.BRIDLE_MAINTAINER ?? 'Bridle',
      desktop: { entry: { 'Comment[zh_CN]': '桌面智能体工作台', Keywords: 'agent;AI;LLM;' } },
    },
    deb: {
      // electron-builder's own list lacks the last two, without which the binary does not start.
      depends: [
        'libgtk-3-0',
        'libnotify4',
        'libnss3',
        'libsecret-1-0',
        'xdg-utils',
        'libasound2t64 | libasound2',
        'libgbm1',
      ],
      recommends: ['bubblewrap', 'git'],
      fpm: [`${HERE}/usr-bin-bridle=/usr/bin/bridle`],
    },
    // By default its desktop entry would turn Chromium's sandbox off.
    appImage: { executableArgs: [] },
    mac: { target: 'dmg', category: 'public.app-category.developer-tools' },
    win: { target: 'nsis' },
    nsis: { include: `${HERE}/installer.nsh` },
  }
}
