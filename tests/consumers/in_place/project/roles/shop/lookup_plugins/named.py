from ansible.plugins.lookup import LookupBase


class LookupModule(LookupBase):
    def run(self, terms, variables=None, **_):
        return [self._templar.template(variables[terms[0]])]
