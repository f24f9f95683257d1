// A card that loads files in each of the ways that pages do.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { blankPng } from './images.ts'
import { ROOT } from './scene.ts'

const THREE = ['build/three.module.js', 'build/three.core.js', 'examples/jsm/controls/OrbitControls.js']

export const GALLERY_FILES: Record<string, string | Uint8Array> = {
  ...Object.fromEntries(
    THREE.map((path) => `node_modules/three/${path}`).map((path) => [path, readFileSync(join(ROOT, path))]),
  ),
  '图 片/校园 #1.png': blankPng(7, 7),
  '图 片/wall.svg':
    '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"><rect width="8" height="8" fill="#e8590c"/></svg>',
  'data.json': '{"name": "东门"}',
  'app/look.css': '@import "more.css"; #sheet { background: url("../图 片/wall.svg") }',
  'app/more.css': '/* url(gone.png) */ #sheet { color: rgb(1, 2, 3) }',
  'app/plain.js': 'var plain = "classic"',
  'app/added.js': 'say("added", "script")',
  'app/even.js': 'import { odd } from "./odd.js"\nexport function even(n) { return n === 0 || odd(n - 1) }',
  'app/odd.js': 'import { even } from "./even.js"\nexport const zero = even(0), odd = (n) => n !== 0 && even(n - 1)',
  'app/late 模块.js':
    'export * from "./even.js"\nexport const data = await (await fetch(new URL("../data.json", import.meta.url))).json()',
  'app/main.js': `import * as THREE from 'three'
    import { OrbitControls } from 'three/addons/controls/OrbitControls.js'
    import { even } from './even.js'
    import data from '../data.json' with { type: 'json' }
    say('static', even(4) + data.name)
    const name = 'late 模块'
    import('./' + name + '.js').then((late) => say('dynamic', (late.even === even) + late.data.name))
    const map = await new THREE.TextureLoader().loadAsync('图 片/wall.svg')
    const camera = new THREE.PerspectiveCamera(40, 2)
    camera.position.set(2, 1.5, 2)
    new OrbitControls(camera, view)
    const pen = document.createElement('canvas').getContext('2d')
    pen.drawImage(map.image, 0, 0)
    say('three', pen.getImageData(1, 1, 1, 1).data.join() + JSON.parse(await new THREE.FileLoader().loadAsync('data.json')).name)
    if (document.createElement('canvas').getContext('webgl2')) {
      map.colorSpace = THREE.SRGBColorSpace
      const scene = new THREE.Scene().add(new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ map })))
      new THREE.WebGLRenderer({ canvas: view, alpha: true, preserveDrawingBuffer: true }).render(scene, camera)
    }`,
}

export const GALLERY = {
  title: 'Gallery',
  files: ['图 片', './data.json', 'app/', 'node_modules/three'],
  html: `<link rel="stylesheet" href="app/look.css"><style>#own { background: url('图 片/wall.svg') }</style>
<img id="tag" alt="" src="图 片/校园 %231.png"> <b id="sheet">sheet</b> <b id="own">own</b> <b id="set">set</b> <span id="later"></span>
<canvas id="view" width="240" height="120"></canvas><p id="out"></p>
<script type="importmap">{"imports": {"three": "./node_modules/three/build/three.module.js", "three/addons/": "/node_modules/three/examples/jsm/"}}</script>
<script src="app/plain.js"></script>
<script>
  const said = {}
  function say(way, what) { said[way] = what; out.textContent = Object.keys(said).sort().map((key) => key + ' ' + said[key]).join('; ') }
  say('script', plain + ' ' + getComputedStyle(sheet).color)
  fetch('data.json').then((response) => response.json()).then(({ name }) => say('fetch', name))
  const request = Object.assign(new XMLHttpRequest(), { responseType: 'json', onload: () => say('xhr', request.status + request.response.name) })
  request.open('GET', './data.json?fresh')
  request.send()
  const image = Object.assign(new Image(), { src: '图 片/wall.svg' })
  image.decode().then(() => say('image', image.width))
  later.innerHTML = '<img alt="" srcset="图%20片/wall.svg 1x" onload="say(\\'html\\', this.naturalWidth)" onerror="say(\\'wrongly\\', 1)">'
  set.style.backgroundImage = 'url("图 片/wall.svg")'
  document.head.append(Object.assign(document.createElement('script'), { src: 'app/added.js' }))
  onload = async () => {
    const backgrounds = [sheet, own, set].map((each) => fetch(getComputedStyle(each).backgroundImage.slice(5, -2)))
    say('css', (await Promise.all(backgrounds)).map(({ headers }) => headers.get('content-type')).join())
    const sibling = Object.assign(new Image(), { src: getComputedStyle(sheet).backgroundImage.slice(5, -2).replace('wall.svg', '校园 %231.png') })
    say('sibling', await sibling.decode().then(() => sibling.width))
    say('tag', tag.naturalWidth)
  }
</script>
<script type="module" src="app/main.js"></script>`,
}

/** What its `#out` says once everything has come. */
export const GALLERY_SAYS = [
  'added script',
  'css image/svg+xml,image/svg+xml,image/svg+xml',
  'dynamic true东门',
  'fetch 东门',
  'html 8',
  'image 8',
  'script classic rgb(1, 2, 3)',
  'sibling 7',
  'static true东门',
  'tag 7',
  'three 232,89,12,255东门',
  'xhr 200东门',
].join('; ')
