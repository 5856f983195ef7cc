/** `import()`, which code that comes from V8's cache cannot do itself. The build keeps this file out of the bundle. */
export = <Module,>(specifier: string): Promise<Module> => import(specifier)
