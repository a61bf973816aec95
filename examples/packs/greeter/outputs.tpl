To find the page, run: nomad service info [[ meta "pack.name" . ]]
