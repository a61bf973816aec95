name: jobs
description: A folder of jobspecs
runtime: yaml

config:
  greeting:
    type: string
    default: Hello

resources:
  prepare:
    type: nomad:Job
    properties:
      jobspec:
        fn::readFile: jobs/prepare.nomad.hcl
      waitFor: complete

  greeter:
    type: nomad:Job
    properties:
      jobspec:
        fn::readFile: jobs/greeter.nomad.hcl
      hcl2:
        vars:
          greeting: ${greeting}
      waitFor: healthy
    options:
      dependsOn:
        - ${prepare}

outputs:
  deployment: ${greeter.deploymentStatus}
