// A small project for each toolchain, with a dependency from its registry and a test that uses it.

export interface Project {
  name: string
  /** The program that must be on the PATH. */
  needs: string
  files: Record<string, string>
  install: string
  test: string
  /** What a passing test prints. */
  passed: RegExp
  /** What the install makes in the project. It is ignored by Git, and removed before the second session. */
  made: string[]
  /** For a tool that asks its index again even with a full cache: what it prints when it downloads a package. */
  downloading?: RegExp
  /** Run twice outside the sandbox, in an empty folder, to learn whether the registry lets the tool keep anything. */
  control?: string
}

const json = (value: object): string => JSON.stringify({ name: 'sample', version: '1.0.0', private: true, ...value })

function nodeProject(name: string, tool: string, packageManager?: string): Project {
  return {
    name,
    needs: tool.split(' ')[0]!,
    files: {
      'package.json': json({ packageManager, scripts: { check: 'node check.cjs' }, dependencies: { ms: '2.1.3' } }),
      'check.cjs': "require('assert').equal(require('ms')('2s'), 2000); console.log('check passed')",
    },
    install: `${tool} install`,
    test: `${tool} run check`,
    passed: /check passed/,
    made: ['node_modules', '.yarn', '.pnp.cjs', '.pnp.loader.mjs'],
  }
}

const PYTHON_TEST = { 'test_sample.py': 'import six\n\ndef test_six():\n    assert six.ensure_str(b"a") == "a"\n' }
const PYTHON_MADE = ['.venv', '.pytest_cache', '__pycache__']

const JAVA_TEST = {
  'src/test/java/SampleTest.java':
    'public class SampleTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(2, 1 + 1); } }',
}

const mavenPlugin = ([name, version]: [string, string]): string =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`

export const PROJECTS: Project[] = [
  nodeProject('pnpm through corepack', 'corepack pnpm', 'pnpm@10.18.3'),
  nodeProject('Yarn 1', 'corepack yarn', 'yarn@1.22.22'),
  nodeProject('Yarn 4', 'corepack yarn', 'yarn@4.10.3'),
  nodeProject('Bun', 'bun'),
  {
    name: 'npm with tsx and vitest',
    needs: 'npm',
    files: {
      'package.json': json({ type: 'module', devDependencies: { tsx: '4.20.6', vitest: '3.2.4' } }),
      'sum.ts': 'export const sum = (a: number, b: number): number => a + b\nconsole.log(`sum ${sum(1, 2)}`)',
      'sum.test.ts':
        "import { expect, test } from 'vitest'\nimport { sum } from './sum'\ntest('adds', () => expect(sum(1, 2)).toBe(3))",
    },
    install: 'npm install --loglevel=http',
    test: 'npx tsx sum.ts && npx vitest run',
    passed: /^sum 3[^]*Tests +1 passed/,
    made: ['node_modules'],
    downloading: /\.tgz .*\(cache miss\)/,
  },
  {
    name: 'uv',
    needs: 'uv',
    files: {
      ...PYTHON_TEST,
      'pyproject.toml':
        '[project]\nname = "sample"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["six==1.16.0", "pytest==8.3.5"]\n',
    },
    install: 'uv sync',
    test: 'uv run pytest -q',
    passed: /1 passed/,
    made: PYTHON_MADE,
  },
  {
    name: 'pip',
    needs: 'python3',
    files: { ...PYTHON_TEST, 'requirements.txt': 'six==1.16.0\npytest==8.3.5\n' },
    install: 'python3 -m venv .venv && .venv/bin/pip install -r requirements.txt',
    test: '.venv/bin/pytest -q',
    passed: /1 passed/,
    made: PYTHON_MADE,
    control: 'python3 -m pip download --no-deps --cache-dir cache --dest got-$$ six==1.16.0',
    downloading: /Downloading \S+\.(whl|tar\.gz) /,
  },
  {
    name: 'Cargo',
    needs: 'cargo',
    files: {
      'Cargo.toml':
        '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n\n[dependencies]\nitoa = "=1.0.15"\n',
      'src/lib.rs': '#[test]\nfn formats() { assert_eq!(itoa::Buffer::new().format(12), "12"); }\n',
    },
    install: 'cargo fetch',
    test: 'cargo test',
    passed: /ok\. 1 passed/,
    made: ['target'],
  },
  {
    name: 'Go',
    needs: 'go',
    files: {
      'go.mod': 'module sample\n\ngo 1.21\n\nrequire github.com/google/uuid v1.6.0\n',
      'sample_test.go':
        'package sample\n\nimport (\n\t"testing"\n\n\t"github.com/google/uuid"\n)\n\nfunc TestLength(t *testing.T) {\n\tif len(uuid.NewString()) != 36 {\n\t\tt.Fail()\n\t}\n}\n',
    },
    install: 'go mod tidy',
    test: 'go test -count=1 ./...',
    passed: /^ok\s+sample/m,
    made: [],
  },
  {
    name: 'Maven',
    needs: 'mvn',
    files: {
      ...JAVA_TEST,
      'pom.xml': `<project><modelVersion>4.0.0</modelVersion><groupId>sample</groupId><artifactId>sample</artifactId><version>1</version>
        <properties><maven.compiler.release>11</maven.compiler.release></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency></dependencies>
        <build><plugins>${Object.entries({ compiler: '3.13.0', resources: '3.3.1', surefire: '3.5.2' }).map(mavenPlugin).join('')}</plugins></build></project>`,
    },
    install: 'mvn -B -q test-compile',
    test: 'mvn -B test',
    passed: /Tests run: 1, Failures: 0/,
    made: ['target'],
  },
  {
    name: 'Gradle',
    needs: 'gradle',
    files: {
      ...JAVA_TEST,
      'build.gradle': `plugins { id 'java' }\nrepositories { mavenCentral() }
        dependencies { testImplementation 'junit:junit:4.13.2' }\ntest { testLogging { events 'passed' } }\n`,
    },
    install: 'gradle testClasses',
    test: 'gradle test',
    passed: /adds PASSED/,
    made: ['build', '.gradle'],
  },
]
